package agent

import (
	"fmt"
	"testing"
)

func FuzzCitations(f *testing.F) {
	for text, want := range map[string]string{
		"a [turn3view0:L8-L12].": "[turn3view0:L8-L12]", "【turn1view0†L2】": "[turn1view0:L2]", "[turn0search1]": "[turn0search1]",
		"(turn1view0:L2, L5; turn2view0:7)": "[turn1view0:L2 turn1view0:L5 turn2view0:L7]",
	} {
		if f.Add(text); fmt.Sprint(citationsIn(text)[0].places) != want {
			f.Errorf("%s gave %v", text, citationsIn(text))
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		if len(withoutCode(text)) != len(text) {
			t.Error("offsets moved")
		}
		for _, m := range citationsIn(text) {
			if len(m.places) == 0 {
				t.Errorf("%q names nothing", text[m.start:m.end])
			}
		}
	})
}
