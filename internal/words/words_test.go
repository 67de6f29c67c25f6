package words

import (
	"strings"
	"testing"
)

func TestAll(t *testing.T) {
	for text, want := range map[string]string{
		"os.path, it’s 3.14": "os path it s 3 14",
		"Go语言好":              "Go 语 语言 言 言好 好",
		"น้ำขึ้น":            "น้ำ ้ำข ำขึ ขึ้ ึ้น",
		"हिन्दी भाषा":        "हिन्दी भाषा",
	} {
		var got []string
		for at, word := range All(text) {
			if got = append(got, word); !strings.HasPrefix(text[at:], word) {
				t.Errorf("%q is not at %d of %q", word, at, text)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q gave %q", text, got)
		}
	}
}

func TestSameStem(t *testing.T) {
	for _, c := range [][3]string{
		{"", "Running", "runs"}, {"en-GB", "café", "cafe\u0301s"}, {"de", "Häuser", "Haus"}, {"en", "паромов", "паромы"}, {"", "ＡＢＣ", "abc"},
	} {
		if a, b := Stem(c[1], c[0]), Stem(c[2], c[0]); a != b {
			t.Errorf("%s gave %q, and %s gave %q", c[1], a, c[2], b)
		}
	}
}
