package markdown

import (
	"strings"
	"testing"
)

// largeSite has so many links that the model judges any page within it.
func largeSite(content string) string {
	links := each(fewPassages, `<li class=menu-item><a href="/x%">dropShop%</a>`)
	return `<header class=site-header><nav><ul>` + links + `</ul></nav></header>` + content + siteFoot
}

// numbered makes paragraphs that differ only in a number.
func numbered(count int) string { return each(count, "<p>keepText% "+sentences(4)) }

var priceRows = each(8, `<tr><td><a href="/k%">keepModel%</a><td>% kg`)

var largeKinds = []pageKind{
	{"article", `<div class=cookie-banner><p>dropCookies ` + sentences(2) + `<button>OK</button></div>
		<main><article><h1>keepTitle</h1>` + numbered(5) + `<pre>keepCode</pre></article>
		<div class=related-posts><h2>Related posts</h2>` + menu + `</div></main>`},
	{"table named like chrome", `<h1>keepTitle</h1>` + numbered(5) +
		`<table class="sticky-header"><tr><th>keepName<th>Weight` + priceRows + `</table>`},
	{"products before their text", `<h1>keepKettles</h1><div>` +
		each(12, `<a href="/k%"><div>keepKettle%</div><div>$2% keepPrice%</div></a>`) +
		`</div><div>` + numbered(6) + `</div>`},
	{"index", `<h1>keepTitle</h1><ul>` + each(200, `<li><a href="/p%">keepEntry%</a>`) + `</ul>`},
	{"results", `<h1>keepTitle</h1>` +
		each(20, `<div class=result><a href="/r%">keepHit%</a><p>keepSnippet% `+sentences(2)+`</div>`) +
		`<ul class=pagination><li><a href="?p=2">keepNextPage</a></ul>`},
	{"thread", `<h1>keepTitle</h1>` + each(12, `<div class=post><div class=author><a href="/u%">keepUser%</a></div>
		<div class=body><p>keepReply% `+sentences(3)+`</div></div>`)},
	{"long text", `<h1>keepTitle</h1>` + numbered(300)},
	{"text in Chinese", `<h1>keep标题</h1><div>keep作者</div><div>` +
		each(8, "<p>keep正文% "+strings.Repeat("这是一段足够长的正文，用来代表文章。", 4)) + `<p>keep编辑</div>`},
	{"streamed segment", `<main><h1>keepTitle</h1>` + numbered(5) + `</main><div hidden id="S:1">keepStock</div>`},
}

func TestMainKeepsContentOnSmallAndLargePages(t *testing.T) {
	for _, c := range largeKinds {
		checkFates(t, c)
		checkFates(t, pageKind{c.name + " on a large site", largeSite(c.html)})
	}
}

func TestAPageOfTooManyPartsLosesOnlyItsNavigation(t *testing.T) {
	checkFates(t, pageKind{"book", `<nav>` + menu + `</nav>` + strings.Repeat("<p>x", mostPassages+1) + `<footer>keepEnd`})
}

func TestRepeatedParagraphsOfATextAllStay(t *testing.T) {
	source := largeSite("<h1>Chorus</h1>" + strings.Repeat("<p>"+paragraph, 100))
	if got := strings.Count(Convert([]byte(source), Options{Main: true}).Text, paragraph); got != 100 {
		t.Errorf("%d of 100 are left", got)
	}
}
