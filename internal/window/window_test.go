package window

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"porthole/internal/extract"
	"porthole/internal/fault"
	"porthole/internal/tokens"
)

func readerOf(t testing.TB, source string) *Reader {
	t.Helper()
	p, err := extract.Page(t.Context(), extract.Source{URL: "https://example.org/p", ContentType: "text/html", Body: []byte(source)})
	if err != nil {
		t.Fatal(err)
	}
	return NewReader(p)
}

// randomReader makes a page of costly text: rare scripts, long titles, wide tables, endless words.
func randomReader(t *testing.T, random *rand.Rand) *Reader {
	text := func(most int) string {
		var b strings.Builder
		words := []string{"tide ", "table. The ", "𓀀𓀁", "海水", "น้ำขึ้น", "x9Qz", "](1)", "L4: ", "\n", `<a href="/a">link</a> `, "1 ", "👩‍🔬"}
		favourite := words[random.IntN(len(words))]
		for range 1 + random.IntN(1+random.IntN(most)) {
			b.WriteString([]string{favourite, words[random.IntN(len(words))]}[random.IntN(2)])
		}
		return b.String()
	}
	var source strings.Builder
	fmt.Fprintf(&source, `<title>%s</title><meta name=author content="A %s"><meta property=article:published_time content=2026-04-30>`, text(300), strings.Repeat("𓀀", 20))
	for range 1 + random.IntN(25) {
		form := []string{"<h2>%s</h2><h3>%s</h3>", "<p>%s<p>%s", "<pre>%s\n%s</pre>", "<table><tr><th>%s<th>b<tr><td>%s<td>d<tr><td>e<td>f</table>", "<nav>%s<li>%s</nav>"}
		fmt.Fprintf(&source, form[random.IntN(len(form))], text(150), text(300))
	}
	r := readerOf(t, source.String())
	if random.IntN(2) == 0 {
		r.Page.URL += strings.Repeat("/%F0%93", 200)
		r.Page.Note = strings.Repeat("cut short, ", 30)
		for n := range r.Page.Lines {
			r.Page.Lines[n].Sheet = int32(1000 + n/3)
		}
	}
	return r
}

var label = regexp.MustCompile(`(?m)^L(\d+): `)

// checkReply checks a reply's size and labels, and adds its lines to shown.
func checkReply(t *testing.T, r *Reader, v View, size int, shown map[int]bool) (added int) {
	t.Helper()
	text := r.Print(Stamp{Ref: "turn123456789view0", Cached: true, Age: 1000 * 24 * time.Hour}, v)
	labels := label.FindAllStringSubmatch(text, -1)
	if n := tokens.Count(text); n > size || len(labels) != len(v.Lines) {
		t.Fatalf("%d tokens of %d, and %d labels for %d lines:\n%s", n, size, len(labels), len(v.Lines), text)
	}
	for i, line := range v.InOrder() {
		if labels[i][1] != strconv.Itoa(line.Number) {
			t.Fatalf("L%d is labelled %s", line.Number, labels[i][1])
		}
		if line.Text == r.Page.Lines[line.Number].Marked() && !shown[line.Number] {
			shown[line.Number] = true
			added++
		}
	}
	return added
}

func TestEveryWayShowsEveryLineWithinItsSize(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		r, size := randomReader(t, random), []int{512, 512, 1024, 4096}[seed%4]
		query := Query{Text: strings.Repeat("tide 𓀀 ", 1+random.IntN(9)), Hit: "turn123456789search19"}
		next := 0
		for name, read := range map[string]func(part int) (View, error){
			"query": func(part int) (View, error) {
				query.Part = part
				return r.For(query, size)
			},
			"scroll": func(int) (View, error) {
				v, err := r.From(next, size)
				next, _ = strconv.Atoi(strings.TrimPrefix(v.Next, "lineno="))
				return v, err
			},
		} {
			shown := map[int]bool{}
			for part, more := 1, true; more; part++ {
				v, err := read(part)
				if err != nil || checkReply(t, r, v, size, shown) == 0 {
					t.Fatalf("seed %d: %s %d has nothing new: %v", seed, name, part, err)
				}
				more = v.Next != ""
			}
			if len(shown) != len(r.Page.Lines) {
				t.Errorf("seed %d: %s showed %d lines of %d", seed, name, len(shown), len(r.Page.Lines))
			}
		}
		v, _, err := r.Find("tide", 1, size)
		if err != nil {
			t.Fatal(err)
		}
		checkReply(t, r, v, size, map[int]bool{})
	}
}

func harbourPage(t testing.TB) *Reader {
	var source strings.Builder
	source.WriteString("<title>Harbour guide</title><main><h1>Harbour guide</h1>")
	for i := range 30 {
		fmt.Fprintf(&source, "<h2>Walk %d</h2><p>Path %d follows the cliffs past the old chapel and comes back through the woods by the stream.</p>", i, i)
	}
	source.WriteString("<h2>Spring tides</h2><table><tr><th>Date<th>Height")
	for day := range 28 {
		fmt.Fprintf(&source, "<tr><td>%d May<td>%d.1 m", day+1, day+10)
	}
	return readerOf(t, source.String()+"</table><h2>Parking</h2><p>Cars may stay for two hours, and the fee is £3 at the machine.</main>")
}

func TestQueryBringsHeadingAndHeaderRow(t *testing.T) {
	r := harbourPage(t)
	for query, wanted := range map[string][]string{
		"height of the tide on 17 May":      {"## Spring tides", "| Date | Height |", "| 17 May | 26.1 m |"},
		"how much does it cost to park?":    {"## Parking", "£3"},
		"quantum chromodynamics lagrangian": {"nothing matches the query well", "L"},
		"height of the tide at Dover":       {"not on this page: Dover"},
	} {
		v, err := r.For(Query{Text: query, Part: 1}, 512)
		text := r.Print(Stamp{}, v)
		for _, want := range wanted {
			if err != nil || !strings.Contains(text, want) {
				t.Errorf("%q lacks %q: %v\n%s", query, want, err, text)
			}
		}
	}
	if _, err := r.For(Query{Text: "tide", Part: 99}, 512); !fault.Is(err, fault.BadRequest) {
		t.Errorf("a part past the last gave %v", err)
	}
}

func TestFirstWindowOfALongPageHasAnOutline(t *testing.T) {
	r := harbourPage(t)
	first, _ := r.From(0, 1024)
	later, _ := r.From(70, 512)
	if !strings.Contains(first.Outline, "L61 Spring tides; L91 Parking") || later.Outline != "" {
		t.Errorf("got %q and %q", first.Outline, later.Outline)
	}
	if text := r.Print(Stamp{}, later); !strings.Contains(text, "L61: ## Spring tides\nL62: | Date | Height |\nL69: ") {
		t.Errorf("a window in a table is:\n%s", text)
	}
}

const passages = `<p>The ferry to Gull Rock leaves the east pier at nine each morning. It’s met by the <a href=/c>café’s van</a> at “the Slip”, near Łódź Straße.
<p>The wall is 15.1 m high, holds H<sub>2</sub>O and 10<sup>6</sup> stones.<p>Call <code>run()</code> for <del>£30</del> £20.<p>潮水在早上六点最高。`

func TestFind(t *testing.T) {
	r := readerOf(t, passages)
	for pattern, want := range map[string]string{
		"MORNING. it's MET": "0 1", "the cafe's van at": "1", `"the slip"`: "1", "lodz strasse": "1", "[café’s van](1)": "1",
		"H2O": "2", "10^{6}": "2", "`run()`": "3", "早上六点": "4", "L2: The wall": "2", "f.rry": "", "the": "0 1 2",
	} {
		v, _, err := r.Find(pattern, 1, 512)
		var got []string
		for _, line := range v.InOrder() {
			got = append(got, strconv.Itoa(line.Number))
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%q is in lines %v, want %s (%v)", pattern, got, want, err)
		}
	}
}

func TestQuoteGivesThePagesOwnWordsOrNone(t *testing.T) {
	r := readerOf(t, passages)
	for quote, want := range map[string]string{
		"nine each morning. it's met": "nine each morning. It’s met", "LODZ strasse": "Łódź Straße", "早上六点": "早上六点",
		"£30": "Call run() for ~~£30~~ £20.", "leaves at ten": "", "5.1 m high": "", "wall is 15": "", "erry to": "",
	} {
		p, err := r.Quote(quote, 0, len(r.Page.Lines)-1)
		if p.Quote != want || (want == "") != fault.Is(err, fault.NotFound) {
			t.Errorf("%q gave %q, %v", quote, p.Quote, err)
		}
	}
	if _, err := r.Quote("Gull Rock", 1, 3); err == nil {
		t.Error("a quote from other lines was accepted")
	}
}

func TestLinesAndTheirLinks(t *testing.T) {
	r := readerOf(t, passages+"<table><tr><th>a-b<th>c,d<tr><td>1<td>x&amp;y</table>")
	for name, want := range map[string]string{
		"0": "The%20ferry%20to%20Gull,at%20nine%20each%20morning%2E", "L5-L6": "a%2Db,x%26y", "7": "", "3-2": "", "1,2": "",
	} {
		p, err := r.Lines(name)
		if (err != nil) != (want == "") || err == nil && r.Link(p) != "https://example.org/p#:~:text="+want {
			t.Errorf("%q gave %q, %v", name, r.Link(p), err)
		}
	}
}

func FuzzQuote(f *testing.F) {
	f.Add(passages, "it's met by")
	f.Add("<pre>a\n\n  ﬁé</pre>", "a fie")
	f.Fuzz(func(t *testing.T, source, quote string) {
		p, err := extract.Page(t.Context(), extract.Source{ContentType: "text/html", Body: []byte(source)})
		if err != nil {
			return
		}
		r := NewReader(p)
		if passage, err := r.Quote(quote, 0, len(p.Lines)-1); err == nil && strings.ContainsAny(r.Link(passage), " \n") {
			t.Errorf("the link is %q", r.Link(passage))
		}
		if v, err := r.For(Query{Text: quote, Part: 1}, 512); err != nil || tokens.Count(r.Print(Stamp{}, v)) > 512 {
			t.Errorf("the window is too large, or %v", err)
		}
	})
}
