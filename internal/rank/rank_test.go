package rank

import (
	"math"
	"slices"
	"strings"
	"testing"

	"porthole/internal/page"
)

func pageOf(language, text string) *page.Page {
	p := &page.Page{Language: language}
	for line := range strings.SplitSeq(text, "\n") {
		p.Lines = append(p.Lines, page.Line{Text: line})
	}
	p.Main = len(p.Lines)
	return p
}

func TestBestLine(t *testing.T) {
	for _, c := range []struct{ why, language, query, lines string }{
		{"stems", "en", "who painted it?", "The hall was built of local stone.\nThe roof leaks in winter.\nIts paintings are by a monk."},
		{"meaning", "en", "can I bring my dog?", "The hall was built of local stone.\nThe roof leaks in winter.\nPets are welcome in the garden."},
		{"a wanted date", "en", "when was the hall built?", "The town is small.\nThe hall was built of local stone.\nThe hall was built in 1820 or so."},
		{"compounds", "de", "Fahrplan", "Der Hafen liegt im Norden.\nDas Wetter ist oft schlecht.\nDer Winterfahrplan gilt ab Montag."},
		{"Cyrillic endings", "ru", "расписание паромов", "Гавань находится на севере.\nПогода часто плохая.\nПаромы ходят по расписанию."},
		{"Chinese", "zh", "渡轮几点开？", "港口在城市北边。\n天气经常不好。\n渡轮早上九点开船。"},
		{"Thai", "th", "เรือข้ามฟากออกกี่โมง", "ท่าอยู่ทางเหนือของเมือง\nอากาศมักจะไม่ดี\nเรือข้ามฟากออกเก้าโมงเช้า"},
	} {
		r := NewIndex(pageOf(c.language, c.lines)).Rank(c.query)
		if slices.Max(r.Chances) != r.Chances[2] {
			t.Errorf("%s: the chances are %v", c.why, r.Chances)
		}
	}
}

func TestEveryLineOfALongPageHasAChance(t *testing.T) {
	filler := strings.Repeat("The path follows the cliffs past the old chapel.\n", 3*maxCandidates)
	x := NewIndex(pageOf("en", filler+"The ferry leaves at nine.\n"+filler+"?"))
	for _, query := range []string{"ferry", "?!", "the", strings.Repeat("a b c d e f g h 1 2 3 ", 200)} {
		var sum float64
		chances := x.Rank(query).Chances
		for _, chance := range chances {
			sum += float64(chance)
		}
		if math.Abs(sum-1) > 0.001 || !(slices.Min(chances) > 0) {
			t.Errorf("%.20q: the chances sum to %v, and the least is %v", query, sum, slices.Min(chances))
		}
	}
	if r := x.Rank("ferry"); r.Weak || slices.Max(r.Chances) != r.Chances[3*maxCandidates] || !x.Rank("neutrino").Weak {
		t.Error("the one matching line was not told from the rest")
	}
}
