package markdown

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// In these pages every word that starts with "keep" is content, and every one with "drop" is chrome.

func sentences(count int) string {
	return strings.Repeat("This sentence is here to give the paragraph the length of real prose. ", count)
}

// each repeats a pattern, with its number in place of every "%".
func each(count int, pattern string) string {
	var out strings.Builder
	for i := range count {
		out.WriteString(strings.ReplaceAll(pattern, "%", fmt.Sprint(i)))
	}
	return out.String()
}

var (
	menu         = "<ul>" + each(6, `<li><a href="/m%">dropMenu%</a>`) + "</ul>"
	plainArticle = "<h1>keepTitle</h1>" + each(5, "<p>keepText% "+sentences(4)+"</p>")
	siteTop      = `<header><a href="/">dropLogo</a><nav>` + menu + `</nav></header>`
	siteFoot     = `<footer><p>dropLegal ` + sentences(2) + `</p></footer>`
)

type pageKind struct{ name, html string }

var pageKinds = []pageKind{
	{"article with landmarks", siteTop + `<div class="cookie-banner"><p>dropCookies ` + sentences(2) + `<button>OK</button></div>
		<main><article><header><p>keepByline <a href=/me>keepAuthor</a></header>` + plainArticle + `<aside>keepPullQuote</aside>
		<div class=shareBar><a href=/s>dropShare</a></div><footer>keepCorrection</footer></article></main>
		<aside><p>dropTeaser ` + sentences(2) + `</aside>` + siteFoot},
	{"short article", siteTop + `<article><p>keepText</article><aside>dropSide</aside>` + siteFoot},
	{"article without landmarks or names", `<div>` + menu + `</div><div><div>` + plainArticle + `<ul><li><a href=/r>keepReference</a></ul></div><div>` + menu + `</div></div>`},
	{"article in Japanese", `<div id=gnavi>` + menu + `</div><div><div>` + each(6, "<p>keep本文% "+strings.Repeat("これは本文の長さを持つ文です。", 5)) + `</div></div><div id=footer>dropCopyright</div>`},
	{"article in a layout table", `<table><tr><td>` + menu + `<td>` + plainArticle + `</table>`},
	{"wrapper named like chrome", `<div class="sidebar-layout modal-open">` + siteTop + plainArticle + `</div>`},
	{"unclosed navigation", `<nav><a href=/>Home</a>` + plainArticle},
	{"title above main", `<header><nav>` + menu + `</nav><h1>keepTitle</h1><p>keepLead</header><main><p>keepText ` + sentences(9) + `</main>`},
	{"index", siteTop + `<div><h1>keepTitle</h1><p>keepIntro ` + sentences(5) + `</div><div><ul>` + each(40, `<li><a href="/p%">keepEntry%</a>`) + `</ul></div>` + siteFoot},
	{"index that is one navigation", `<h1>keepTitle</h1><nav><ul>` + each(40, `<li><a href="/p%">keepEntry%</a>`) + `</ul></nav>`},
	{"contents within main", siteTop + `<main><h1>keepTitle</h1><p>keepIntro ` + sentences(2) + `<nav>` + each(60, `<a href="/p%">keepEntry%</a> `) + `</nav></main>`},
	{"front page of promos", siteTop + each(9, `<div class=promo><a href="/p%"><h3>keepHeadline%</h3></a></div>`) + siteFoot},
	{"search results", siteTop + `<p>keepCount results` + each(8, `<div class=result><div class=result-header><a href="/r%">keepHit%</a></div>
		<p>keepSnippet% `+sentences(2)+`<div class=result-footer><a href="/c%">keepCached%</a></div></div>`) +
		`<nav><ul class=pagination><li><a href="?p=2">keepNextPage</a></ul></nav>` + siteFoot},
	{"forum thread", siteTop + `<div><div class="post first"><header><a href=/u>keepStarter</a></header><div class=body><p>keepOpening ` + sentences(30) + `</div></div>` +
		each(4, `<div class="post reply"><header><a href="/u%">keepUser%</a> <a href="#p%">keepDate%</a> <a href="/q%">quote</a></header>
		<aside>keepRank%</aside><div class=body>keepReply%</div></div>`) + `</div>` + siteFoot},
	{"product", siteTop + `<ol class=breadcrumb><li><a href=/c>dropCategory</a></ol><div><div><h1>keepName</h1><div><s>keepOldPrice</s> <span class=promo-price>keepPrice</span>
		<a href=/cart>Add this item to the basket</a></div><select><option>keepSmall<option>keepLarge</select></div><div class=description>` + each(4, "<p>keepText% "+sentences(5)) +
		`</div><table><tr><td>keepWeight<td>2 kg<tr><td>keepMaker<td><a href=/m>keepBrand and partners</a></table></div>
		<div class=related-products>` + menu + `</div>` + siteFoot},
	{"question and answers", siteTop + `<div id=left-sidebar>` + menu + `</div><div id=content><div id=question-header><h1><a href=/q>keepQuestion</a></h1></div>
		<div class=question><div>keepVotes</div><p>keepBody ` + sentences(30) + `<pre>keepCode</pre></div><div id=answers><h2>keepAnswers</h2>` +
		each(2, `<div class=answer><p>keepAnswer% see <a href=/d>keepDocumentation</a><div class=post-menu><a href=/e>dropEdit</a></div>
		<ul class=comments><li>keepComment% <a href=/u>keepCommenter%</a></ul></div>`) + `</div></div>` + siteFoot},
	{"changelog", siteTop + `<div><section><h2>keepLatest</h2><p>keepNotes ` + sentences(30) + `</section>` +
		each(5, `<section><h2><a href="/v%">keepVersion%</a></h2><ul><li><a href="/i%">keepFix%</a> <a href=/a>by</a> <a href=/b>in</a></ul></section>`) + `</div>` + siteFoot},
	{"reference whose subjects sound like chrome", siteTop + `<div>` + plainArticle + `<div class=section id=cookies><h2>keepCookies</h2><p><a href=/c>keepSee</a></div>
		<section id=navigation><h2>keepNavigation</h2><a href=/n>keepNavigator and its members</a></section><dl><dt id=menu><a href=/m>keepMenu</a></dl>
		<p>Choose <span class=menu><a href=/f>keepFile</a></span>. ` + sentences(2) + `<pre><span class=ad>keepToken</span><button>dropCopy</button></pre>
		<aside>keepNote</aside><div class=share-price>keepQuote</div></div>`},
	{"restaurant", siteTop + `<h1>keepName</h1><p>keepAbout ` + sentences(3) + `<div class=menu>` + each(5, `<div class=menu-item>keepDish% 9.50</div>`) + `</div>`},
	{"forum for clients without script", `<div id=app></div><noscript>` + siteTop + plainArticle + `</noscript>`},
}

func TestMainKeepsContentAndDropsChrome(t *testing.T) {
	for _, c := range slices.Concat(pageKinds, articleKinds) {
		checkFates(t, c)
	}
}

func checkFates(t *testing.T, c pageKind) {
	t.Helper()
	doc, whole := Convert([]byte(c.html), Options{URL: pageURL, Main: true}), Convert([]byte(c.html), Options{URL: pageURL})
	var wrong []string
	for _, word := range strings.FieldsFunc(c.html, func(r rune) bool { return strings.ContainsRune("<> \n\t", r) }) {
		keep, drop := strings.HasPrefix(word, "keep"), strings.HasPrefix(word, "drop")
		if (keep || drop) && (strings.Contains(doc.Text, word) != keep || !strings.Contains(whole.Text, word)) {
			wrong = append(wrong, word)
		}
	}
	if wrong != nil {
		t.Errorf("%s: misjudged %v", c.name, wrong)
	}
}

func TestMainOmitsAPlaceholderUnlessItNamesItsLink(t *testing.T) {
	const placeholder = `<img alt=Boat src="data:image/gif;base64,AAAA">`
	for inLink, want := range map[string]string{
		placeholder:             "[Boat](https://example.com/p)",
		placeholder + `Harbour`: "[Harbour](https://example.com/p)",
		placeholder + `<img alt=Boat src=/b.png>`:                      "[![Boat](https://example.com/b.png)](https://example.com/p)",
		placeholder + `<noscript><img alt=Boat src=/b.png></noscript>`: "[![Boat](https://example.com/b.png)](https://example.com/p)",
		placeholder + `</a><a href=/q><img alt=Net src=/n.png>`:        "[Boat](https://example.com/p)",
	} {
		page := `<main><p>` + sentences(9) + `<p><a href=/p>` + inLink + `</a><p>` + sentences(9) + `</main>`
		if got := Convert([]byte(page), Options{URL: pageURL, Main: true}).Text; !strings.Contains(got, "\n"+want) {
			t.Errorf("%s gives %q, want %s in it", inLink, got, want)
		}
	}
}
