package rank

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A cue is a sign of the kind of thing that a line says, or that a query asks for.
type cue uint16

const (
	hasNumber cue = 1 << iota
	hasDate
	hasMoney
	hasPercent
	hasDuration
	hasReason
	hasFirstPerson
	hasDefinition
	hasExample
	hasBrackets
	refersBack // it starts with a word such as "it"
	asks
	introduces // it ends in a colon
	cueCount   = iota
)

func wordCues(word, stem string) cue {
	if first, _ := utf8.DecodeRuneInString(word); unicode.IsDigit(first) {
		if digits := strings.TrimSuffix(word, "s"); len(digits) == 4 && digits >= "1000" && digits < "2100" {
			return hasDate
		}
		return hasNumber
	}
	switch stem {
	case "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "twelv", "twenti", "dozen", "half",
		"hundr", "thousand", "million", "billion":
		return hasNumber
	case "januari", "februari", "march", "april", "june", "juli", "august", "septemb", "octob", "novemb", "decemb", "centuri":
		return hasDate
	case "dollar", "euro", "usd", "eur", "free":
		return hasMoney
	case "percent":
		return hasPercent
	case "second", "minut", "hour", "day", "week", "month", "year":
		return hasDuration
	case "becaus", "due", "sinc", "reason", "therefor", "caus":
		return hasReason
	case "we", "our", "i", "my":
		return hasFirstPerson
	case "call", "known", "name", "defin", "refer", "mean":
		return hasDefinition
	case "includ", "such", "exampl", "follow", "consist":
		return hasExample
	}
	return 0
}

func openingCue(word string) cue {
	switch word {
	case "It", "Its", "This", "These", "They", "Their", "He", "His", "She", "Her", "That", "However", "But":
		return refersBack
	}
	return 0
}

func signCues(text string) (c cue) {
	for _, r := range text {
		switch r {
		case '$', '€', '£', '¥', '₹':
			c |= hasMoney
		case '%':
			c |= hasPercent
		case '(', '（':
			c |= hasBrackets
		}
	}
	switch last, _ := utf8.DecodeLastRuneInString(text); last {
	case '?', '？', '؟':
		c |= asks
	case ':', '：':
		c |= introduces
	}
	return c
}

// A want is the kind of answer that a query asks for.
type want struct {
	// cue is what a line with such an answer has; with none, it has a name.
	cue     cue
	phrases []string
}

// wants are tried in order. Phrases are folded, and a space stands for a word's edge.
var wants = []want{
	{hasPercent, []string{"percent", " prozent", "porcentaje", "процент", "百分", " yuzde", "phan tram"}},
	{hasMoney, []string{" price", " cost", " fee ", " fees ", " salary", " pricing", " budget", " preis", " precio", " prix "}},
	{hasDuration, []string{" how long ", " how often ", " how old ", " duration ", " wie lange "}},
	{hasNumber, []string{
		" how many ", " how much ", " how large ", " how big ", " how far ", " how high ", " size ", " number of ", " maximum ", " limit ",
		" wie viel", " cuant", " combien ", "сколько", "多少", " kac ", "bao nhieu", " كم ", "कितन", "กี่", "เท่าไ",
	}},
	{hasDate, []string{
		" when ", " year ", " date ", " century ", " decade ", " wann ", " jahr ", " cuando ", " ano ", " quand ", "когда", " году ",
		"时候", "哪一年", "哪年", "何时", " ne zaman ", " yil", " khi nao ", " nam nao ", " متى ", " कब ", "เมื่อใด", "เมื่อไ", "ปีใด",
	}},
	{hasReason, []string{" why ", " warum ", " por que ", " pourquoi ", "почему", "为什么"}},
	{0, []string{" who ", " whom ", " whose ", " wer ", " quien", " qui ", " кто ", "谁", " kim", " ai ", "किसने", "ใคร"}},
	{0, []string{" where ", " city ", " country ", " wo ", " donde ", " где ", "哪里", " nerede ", " dau ", " اين "}},
	{hasDefinition, []string{" called ", " name ", " term ", " mean ", " definition "}},
	{hasExample, []string{" which ", " what are ", " what kind", " what type", " examples "}},
}
