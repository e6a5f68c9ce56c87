package markdown

import (
	"runtime"
	"strings"
	"testing"
)

// outputBound is the limit that docs/markdown.md states.
func outputBound(input int) int { return 6*input + 300<<10 }

// pathological pages are a start, a unit that repeats, and an end.
var pathological = []struct{ name, start, unit, end string }{
	{"paragraphs", "", "<p>x", ""},
	{"unclosed divs", "", "<div>", "x"},
	{"unclosed divs with text", "", "<div class=menu>x", ""},
	{"unclosed bold", "", "<b>x", ""},
	{"one attribute", `<a href="`, "a", `">x</a>`},
	{"many attributes", "<p ", "a=b ", ">x"},
	{"one class", `<p class="`, "nav", `">x`},
	{"cells", "<table><tr><th>a<th>b<tr>", "<td>x", ""},
	{"rows", "<table><th>", "<tr><td>x<td>y", ""},
	{"colspan", "<table><tr><th>a<th>b<tr>", "<td colspan=999>x", ""},
	{"rowspan", "<table><tr><th colspan=64 rowspan=9999999>a<th>b", "<tr><td>x", ""},
	{"nested tables", "", "<table><td>x", ""},
	{"nested lists", "", "<ol start=99999999><li>x", ""},
	{"nested quotations", "", "<blockquote>x", ""},
	{"breaks in depth", strings.Repeat("<ol start=99999999><li>", 20), "x<br>", ""},
	{"code in depth", strings.Repeat("<ol start=99999999><li>", 20) + "<pre>", "x\n", ""},
	{"stray end tags", strings.Repeat("<i>", 50_000) + "<table><td>", "</i>x", ""},
	{"misnesting", "", "<a href=x><div>x</a>", ""},
	{"long base", `<base href="/` + strings.Repeat("(", 2000) + `/">`, "<a href=b>x</a>", ""},
	{"odd links", "", `<a href=a/../b>x</a>`, ""},
	{"brackets in a link", `<a href="`, "(", `">x</a>`},
	{"backticks", "<pre>", "`", ""},
	{"markup", "", "*", ""},
	{"references", "", "&eacute;", ""},
	{"ampersands", "", "&a", ""},
	{"less-than signs", "", "<", ""},
	{"unclosed titles", "", "<title>x", ""},
	{"script comments", "<script>", "<!--<script>", ""},
	{"drawings", "", "<svg><path d=x>", ""},
	{"formulas", "", "<math><msup>x", ""},
	{"nested widgets", "<p>" + sentences(9), "<div class=widget>", "<h2><a href=x>x</a></h2>"},
	{"depth after an article", declaration + story, "<div class=x>", "<p>" + sentences(2) + "<p class=note>x"},
	{"depth around an article", declaration, "<div class=x><div class=y>x</div>", story},
	{"headings", "", "<h2>x", ""},
	{"ids", "", "<div id=a>x", ""},
	{"ids in a table", "<table><tr><th>a<th>b", "<tr id=a><td>x", ""},
	{"terms", "<dl>", "<dt id=a>x", ""},
	{"terms in terms", "<dl>", "<dt id=a>x<dl><dt id=b>x</dl>", ""},
	{"hidden texts", "", "<div hidden>" + sentences(3) + "</div>", ""},
	{"hidden blocks", "<div class='" + strings.Repeat("a ", 20_000) + "'>", "<p hidden>x", ""},
	{"tabs", "", "<b role=tab id=a>x</b><p role=tabpanel>y</p>", ""},
	{"segments", "", `<!--$?--><template id="B:1"></template>x<div hidden id="S:1">`, ""},
	{"line numbers", "<pre>x\n", "<span class=ln>1 ", "x"},
	{"gutters", "", "<table><tr><td class=gutter>1 <td>", ""},
	{"open TeX", "", `\(\[$a \begin{`, ""},
	{"matrices", "<math>", "<mtable><mtr><mtd>x", ""},
	{"linked data", `<script type="application/ld+json">[`, `{"author":[{"@id":"a","name":"b"}]},`, "</script>"},
	{"copies", "", "<div class=a><p>" + sentences(2) + "</div><p>" + sentences(2), ""},
	{"nested pagers", "", "<div class=pager>x", ""},
	{"omitted parts", "<h1>x</h1>", "<p>x<aside><h2>y</h2>z</aside>", ""},
	{"drawn formulas", "", "<span class=katex><span data-math=x>y", ""},
	{"suspects", "<p>x", "<nav>x</nav>", ""},
}

func build(start, unit, end string, size int) []byte {
	return []byte(start + strings.Repeat(unit, size/len(unit)) + end)
}

func TestOutputAndMemoryStayInProportion(t *testing.T) {
	const judging = 18 << 20 // for a page of mostPassages
	for _, c := range pathological {
		source := build(c.start, c.unit, c.end, 200_000)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		doc := Convert(source, Options{URL: pageURL, Main: true, OmittedHeading: leftOut})
		runtime.ReadMemStats(&after)
		if len(doc.Text) > outputBound(len(source)) {
			t.Errorf("%s: %d bytes became %d", c.name, len(source), len(doc.Text))
		}
		if allocated := int(after.TotalAlloc - before.TotalAlloc); allocated > 40*len(source)+judging {
			t.Errorf("%s: %d bytes allocated %d", c.name, len(source), allocated)
		}
	}
}

func BenchmarkPathological(b *testing.B) {
	for _, c := range pathological {
		for _, size := range []struct {
			name  string
			bytes int
		}{{"0.5MB", 500_000}, {"5MB", 5_000_000}} {
			b.Run(c.name+"/"+size.name, func(b *testing.B) {
				benchmark(b, build(c.start, c.unit, c.end, size.bytes))
			})
		}
	}
}

func benchmark(b *testing.B, source []byte) {
	b.SetBytes(int64(len(source)))
	b.ReportAllocs()
	length := 0
	for b.Loop() {
		length = len(Convert(source, Options{URL: pageURL, Main: true, OmittedHeading: leftOut}).Text)
	}
	b.ReportMetric(float64(length)/float64(len(source)), "out/in")
}
