package words

import (
	"strings"
	"sync"
)

// IsCommon reports whether a word only holds a sentence or a question together.
func IsCommon(word string) bool { return common()[strings.ToLower(word)] }

var common = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(commonWords) {
		set[word] = true
	}
	return set
})

// A line a language. A word that means something in English, such as "die" or "war", is left out.
const commonWords = `
a about also am an and any are as at be been being but by can could did do does for from had has have he her his how i if in into is it its many me much my of on or our s she should so some such t than that the their them then there these they this those to was we were what when where which who whom whose why will with would you your
als auf aus bei das dass dem den der des ein eine einem einen einer es für im ist mit nach sich sind und viele vom von wann warum welche welchem welchen welcher welches wem wen wer werden wie wird wo wurde wurden zu zum zur
al como cuál cuáles cuándo cuántas cuánto cuántos cómo de del dónde el en fue la las lo los para por que quién quiénes qué se su un una y
au aux ce combien dans du est et le les où pourquoi qu quand quel quelle quelles quels qui sont sur une
che chi della di dove il quale quando quanti da em o onde qual quantos quem um uma een het hoe wat welke wie zijn
в во где для зачем и из к как какая какие каким каких какое какой каком какую когда кто на о от по почему с сколько чем что это был была были было
bir bu hangi hangisidir için ile kaç kim kimdir mi mı nasıl ne neden nedir nerede neydi ve
ai bao các có của gì là một nào nhiêu những đâu đã được
أي أين إلى التي الذي على عن في كان كانت كم كيف لماذا ما ماذا متى من هو هي
और कब कहाँ कहां का कि कितनी कितने किस किसने की के को कौन क्या क्यों था थी थे ने पर में से है हैं
的 了 是 在 什 么 什么 哪 哪些 哪个 哪里 谁 多少 吗 如何 怎么 为什 何 です ます
`
