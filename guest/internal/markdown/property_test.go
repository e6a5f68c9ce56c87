package markdown

import (
	"fmt"
	"html"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"airlock/conformance/testkit"
	"airlock/shared/weburl"
)

// check runs ten times rapid's usual number of cases: most soups are harmless.
func check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	testkit.Check(t, func(t *rapid.T) {
		for range 10 {
			property(t)
		}
	})
}

// soupTags add no text of their own and hide none.
var soupTags = strings.Fields(`p div span b i em strong s code pre a a ul ol li li dl dt dd blockquote h1 h3 br hr
	table table tr tr td td td th thead tbody caption section nav main font x-y button form`)

var markdownLookalikes = []string{
	"*", "**", "_", "__", "`", "```", "~", "~~", "~~~", "#", "##", "-", "---", "+", "=", "===", ">", "|", ":", ":-", "1.", "2)", "7",
	"[", "]", "]:", "(", ")", "!", "<", "<b>", "<!--", "&", "amp;", "&lt;", "&#", "35;", `\`, ".", `"`, "$", "[x]",
	" ", " ", " ", "\n", "\n\n", "\t", "    ", "a", "b", "word", "日本", "。", "「", "é", "€", "\u3000", "\u00a0", "http://e.com/a_b",
}

// soup draws tags in any order around the texts that text gives, and returns the page and those texts.
func soup(t *rapid.T, text func() string) (source string, texts []string) {
	var page strings.Builder
	for range rapid.IntRange(1, 50).Draw(t, "parts") {
		kind := rapid.IntRange(0, 9).Draw(t, "kind")
		if kind < 4 {
			texts = append(texts, text())
			page.WriteString(html.EscapeString(texts[len(texts)-1]))
			continue
		}
		switch name := rapid.SampledFrom(soupTags).Draw(t, "tag"); {
		case kind > 7:
			page.WriteString("</" + name + ">")
		case name == "a":
			page.WriteString(`<a href="/x_(y)|z">`)
		case name == "td" && kind == 4:
			page.WriteString(`<td colspan=2>`)
		case name == "table" && kind < 6:
			page.WriteString(`<table><tr><th>`)
		default:
			page.WriteString("<" + name + ">")
		}
	}
	return page.String(), texts
}

func TestRenderedMarkdownHasExactlyThePagesText(t *testing.T) {
	check(t, func(t *rapid.T) {
		source, texts := soup(t, func() string {
			return strings.Join(rapid.SliceOfN(rapid.SampledFrom(markdownLookalikes), 1, 4).Draw(t, "text"), "")
		})
		markdown := full(source)
		if got, want := withoutSpace(textOf(rendered(t, markdown))), withoutSpace(strings.Join(texts, "")); got != want {
			t.Fatalf("page %q\nmarkdown %q\n got %q\nwant %q", source, markdown, got, want)
		}
	})
}

func TestMainAndItsOmittedPartsHaveEveryWordOutsideNavigationOnce(t *testing.T) {
	check(t, func(t *rapid.T) {
		count := 0
		source, words := soup(t, func() string { count++; return fmt.Sprintf("w%dw", count) })
		source = strings.NewReplacer("nav>", "aside>", "<a ", "<q ", "button>", "footer>").Replace(source)
		all, parts := split(source)
		for _, text := range parts {
			all += text
		}
		for _, word := range words {
			if strings.Count(all, word) != 1 {
				t.Fatalf("page %q gave %q", source, all)
			}
		}
	})
}

func TestLinksLeadWhereABrowserWouldGo(t *testing.T) {
	parts := []string{"/", "/", "//", ".", "..", "../", "./", "a", "b.c", "?", "#x", "=", "&", "&amp;", `\`, " ", "\n", "é", "%20", "https:", "http://h", "mailto:", ":"}
	check(t, func(t *rapid.T) {
		ref := strings.Join(rapid.SliceOfN(rapid.SampledFrom(parts), 0, 6).Draw(t, "ref"), "")
		want, valid := weburl.Resolve(pageURL, ref)
		r := newResolver(pageURL, nil)
		prefix, rest, _ := r.resolve([]byte(html.EscapeString(ref)))
		if got, _ := weburl.Resolve("https://elsewhere.test/", prefix+string(rest)); valid && got != want {
			t.Fatalf("%q became %q, which is %q, want %q", ref, prefix+string(rest), got, want)
		}
	})
}

func FuzzConvert(f *testing.F) {
	for _, c := range conversions {
		f.Add(c.html, "x")
	}
	f.Add(`<main><nav class=menu><a id=x href=#x rel=next>a</a></nav><article><header>b</header><aside role=note>c`, "x")
	f.Fuzz(func(t *testing.T, source, fragment string) {
		if !utf8.ValidString(source) {
			t.Skip()
		}
		for _, main := range []bool{false, true} {
			input := []byte(source)
			doc := Convert(input, Options{URL: pageURL, Main: main, Fragment: fragment, OmittedHeading: leftOut})
			switch at := doc.FragmentAt; {
			case !strings.EqualFold(string(input), source):
				t.Fatal("more than the input's case changed")
			case !utf8.ValidString(doc.Text):
				t.Fatalf("not UTF-8: %q", doc.Text)
			case strings.ContainsFunc(doc.Text, func(r rune) bool { return r < ' ' && r != '\n' && r != '\t' || r >= 0x7f && r < 0xa0 }):
				t.Fatalf("a control character in %q", doc.Text)
			case len(doc.Text) > outputBound(len(source)):
				t.Fatalf("%d bytes became %d", len(source), len(doc.Text))
			case at > len(doc.Text) || at > 0 && doc.Text[at-1] != '\n':
				t.Fatalf("the fragment at %d does not start a line of %q", at, doc.Text)
			}
		}
	})
}
