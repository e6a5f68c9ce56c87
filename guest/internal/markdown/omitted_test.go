package markdown

import (
	"strings"
	"testing"
)

const leftOut = "# Left out: "

// split converts a page, and gives its main content and its omitted parts by their labels.
func split(source string) (main string, parts map[string]string) {
	doc := Convert([]byte(source), Options{URL: pageURL, Main: true, OmittedHeading: leftOut})
	main, parts = doc.Text, map[string]string{}
	for i, part := range doc.Omitted {
		if i == 0 {
			main = strings.TrimSuffix(main[:part.At], "\n\n")
		}
		_, parts[part.Label], _ = strings.Cut(doc.Text[part.At:part.End], "\n\n")
	}
	return main, parts
}

// onBothSites puts content on a site that is judged by its markup, and on one that the model judges.
func onBothSites(content string) []string {
	return []string{siteTop + content + siteFoot, largeSite(content)}
}

var post = `<main><article><h1>Tea</h1>` + numbered(8) + `</article></main>`

func TestWarningsCorrectionsPricesAndFootnotesStay(t *testing.T) {
	for name, content := range map[string]string{
		"warning aside":  post + `<aside class=warning><p>FACT: do not mix it with bleach.</aside>`,
		"worded aside":   post + `<aside><p><b>Warning:</b> FACT, do not mix it with bleach.</aside>`,
		"titled aside":   post + `<aside><h3>Caution</h3><p>FACT: do not mix it with bleach.</aside>`,
		"alert":          `<header><div role=alert>FACT: this advice no longer holds.</div></header>` + post,
		"withdrawn":      `<div role=banner><p>This guidance was withdrawn in May (FACT).</div>` + post,
		"recall":         `<header><p><a href=/r>Safety recall: stop using the FACT kettle</a></header>` + post,
		"correction":     post + `<section id=comments><p>Correction: the dose is FACT, not 50 mg.</section>`,
		"in Chinese":     post + `<footer><p>更正：剂量应为 FACT 毫克。</footer>`,
		"price box":      post + `<aside class=price-box><p>$49.99<p>FACT in stock</aside>`,
		"price":          post + `<aside><p><span itemprop=price>49,99 FACT</span></aside>`,
		"footnotes":      `<article><h1>Tea</h1>` + numbered(8) + `<footer class=footnotes><ol><li>FACT</ol></footer></article>`,
		"note by a role": post + `<aside role=doc-footnote>FACT</aside>`,
	} {
		for _, source := range onBothSites(content) {
			if main, parts := split(source); !strings.Contains(main, "FACT") {
				t.Errorf("%s: left out in %q", name, parts)
			}
		}
	}
}

func TestWhatIsDroppedIsNamedUnlessItIsNavigation(t *testing.T) {
	for name, content := range map[string]string{
		"aside":   post + `<aside><p>Open from FACT on Sundays.</aside>`,
		"header":  `<header><p>Closed on FACT.</header>` + post,
		"dishes":  post + `<ul class=menu>` + each(6, `<li><a href="/d%">Dish FACT $9</a>`) + `</ul>`,
		"reviews": post + `<div class=reviews>` + each(5, `<div class=review><p>It broke on day %, FACT.</div>`) + `</div>`,
		"dialog":  post + `<div role=dialog><p>Prices rise on FACT.</div>`,
		"many":    post + each(20, `<aside><h2>Box %</h2><p>FACT number %.</aside>`),
		"answers": `<h1>Why?</h1><div class=answer>` + numbered(3) + `<ul class=comments>` +
			each(14, `<li class=comment>FACT, line % is wrong <a href="/u">user</a>`) + `</ul></div>`,
	} {
		for _, source := range onBothSites(content) {
			main, parts := split(source)
			all := main
			for _, text := range parts {
				all += text
			}
			if strings.Count(all, "FACT") != strings.Count(source, "FACT") || len(parts) > mostParts ||
				strings.Contains(all, "dropMenu") || strings.Contains(all, "dropShop") {
				t.Errorf("%s: %q", name, parts)
			}
		}
	}
}

func TestClutterUnderAnArticleIsLeftOutUnderItsName(t *testing.T) {
	comments := `<div id=comments class=comments-area><h2>12 Comments</h2><ol class=comment-list>` +
		each(12, `<li class=comment><div class=comment-meta><a href="/u%">Reader %</a> says:</div>
		<div class=comment-content><p>Thanks for number %! `+sentences(3)+`</div><a href="?r=%">Reply</a>`) + `</ol></div>`
	related := `<div class=related-stories><h2>More stories</h2>` + cards(3, "other") + `</div>`
	offer := `<aside class=newsletter><p>Get the best of our tea stories in your inbox every week.<button>Join</button></aside>`
	for _, source := range onBothSites(declaration + post + related + offer + comments) {
		main, parts := split(source)
		if strings.Contains(main, "Thanks") || strings.Contains(main, "otherSummary") || strings.Contains(main, "inbox") {
			t.Errorf("the content ends %q", main[len(main)-300:])
		}
		for label, want := range map[string]string{
			"comments": "12. [Reader 11]", "More stories": "otherSummary2", "footer": "dropLegal",
			"Get the best of our tea stories in your…": "every week",
		} {
			if !strings.Contains(parts[label], want) {
				t.Errorf("%q is %q, of %d parts", label, parts[label], len(parts))
			}
		}
	}
}

func TestAFormulaThatIsDrawnGivesItsSourceOrAMark(t *testing.T) {
	const drawn = `<span class=katex><span class=katex-html aria-hidden=true><span>2a</span><span>−b</span></span></span>`
	inBothFormats(t, map[string]string{
		`So <span data-math="\frac{-b}{2a}">` + drawn + `</span>.`:                                       `So ´\frac{-b}{2a}´.`,
		`a<div data-math="x &lt; 1"></div>b`:                                                             "a\n\n´x < 1´\n\nb",
		`<span data-math=inline>x</span>`:                                                                "x",
		`So ` + drawn + `.`:                                                                              "So [formula, layout lost: 2a−b].",
		`<span class=katex>x^2</span>`:                                                                   "x^2",
		`<mjx-container><mjx-mi>𝜎</mjx-mi><mjx-sqrt>√𝑛</mjx-sqrt></mjx-container>`:                       "[formula, layout lost: 𝜎√𝑛]",
		`a <mjx-container><svg><path d=x /></svg></mjx-container> b`:                                     "a [formula lost] b",
		`<mjx-container><mjx-math data-latex="\sigma^2">𝜎2</mjx-math></mjx-container>`:                   `´\sigma^2´`,
		`<span class=MathJax><nobr>x2</nobr><math>x</math></span><script type=math/tex>x^2</script>`:     "´x^2´",
		`a <img src="https://e.test/png.latex?a+%5Cpi&amp;space;r^2">`:                                   `a ´a+\pi r^2´`,
		`a <img src="/latex.php?latex=e%5E%7Bx%7D+%3D+1&amp;bg=fff" alt=""> <img src="/equation?tex=b">`: "a ´e^{x} = 1´ ´b´",
		`<img src="/latex-gloves.jpg?w=2" alt=Gloves>`:                                                   "![Gloves](https://example.com/latex-gloves.jpg?w=2)",
	})
}

func TestAHiddenFootnoteIsShown(t *testing.T) {
	inBothFormats(t, map[string]string{
		`It rose<span class=footnote-text hidden>By 4%.</span> then.`:                              "It rose (By 4%.) then.",
		`It rose<span class=footnote><sup>1</sup><span style="display:none">By 4%.</span></span>.`: "It rose^1 (By 4%.).",
		`<p>It rose.<div role=doc-footnote hidden>By 4%.</div>`:                                    "It rose.\n\nBy 4%.",
		`It rose<span class=tooltip hidden>Click</span>.`:                                          "It rose.",
	})
}
