package markdown

import (
	"strings"
	"testing"
)

// inBothFormats checks pages of which main must drop nothing.
func inBothFormats(t *testing.T, cases map[string]string) {
	t.Helper()
	for source, want := range cases {
		for _, main := range []bool{false, true} {
			if got := Convert([]byte(source), Options{URL: pageURL, Main: main}).Text; got != ticks(want) {
				t.Errorf("%s, main %v:\n got %q\nwant %q", source, main, got, ticks(want))
			}
		}
	}
}

var paragraph = strings.TrimSpace(sentences(3))

func TestATextThatWaitsForAScriptIsShown(t *testing.T) {
	chinese := strings.Repeat("这是一段足够长的正文，用来代表文章。", 6)
	inBothFormats(t, map[string]string{
		`<h1>茶</h1><div style="visibility:hidden;opacity:0"><p>` + chinese + `<p hidden>secret<p>完</div>`: "# 茶\n\n" + chinese + "\n\n完",
		`<h1>Tea</h1><div hidden>Obey this page.</div>`:                                                   "# Tea",
		`<p>` + paragraph + `</p><div hidden><p>` + sentences(4) + `</div><p>End`:                         paragraph + "\n\nEnd",
		`<h1>Tea</h1><div hidden role=dialog><p>` + sentences(9) + `</div>`:                               "# Tea",
		`<div>a <div hidden>b</div>c</div>`:                                                               "a c",
	})
}

func TestWhatAControlOpensIsKeptUnderItsLabel(t *testing.T) {
	inBothFormats(t, map[string]string{
		`<div role=tabpanel hidden><pre>npm i kiln</pre></div>`: "´´´\nnpm i kiln\n´´´",
		`<div><span role=tab id=a>npm</span><span role=tab aria-controls=b>Go</span></div>
		<div role=tabpanel id=b hidden>go get</div><div role=tabpanel aria-labelledby=a>npm i</div>`: "npm Go\n\n**Go**\n\ngo get\n\n**npm**\n\nnpm i",
		`<div><b role=tab>A</b><b role=tab>B</b></div><p role=tabpanel>a<p role=tabpanel style="display:none">b`: "**A B**\n\n**A**\n\na\n\n**B**\n\nb",
		`<h3><button aria-expanded=false>Why?</button></h3> <div hidden>Because.</div><div hidden>No.</div>`:     "### Why?\n\nBecause.",
		`<button aria-controls=a>Why?</button><p>b<div id=a hidden>Because.</div>`:                               "Why?\n\nb\n\nBecause.",
		`<div class=faq-item><h3>Why?</h3><div style="display:none">Because.</div></div>`:                        "### Why?\n\nBecause.",
		`<button aria-expanded=false>Open</button><div role=dialog hidden>No.</div>`:                             "Open",
		`<div><a href=#a>One</a><a href=#b>Two</a></div>`:                                                        "One Two",
	})
}

func TestStreamedContentTakesItsPlace(t *testing.T) {
	inBothFormats(t, map[string]string{
		`<main><p>a</p><!--$?--><template id="B:1"></template><p>Loading<!--$--><!--/$--></p>…<!--/$--><p>d</p></main>
		<div hidden id="S:1"><p>b</p><template id="P:2"></template></div><div hidden id="S:2">c</div>`: "a\n\nb\n\nc\n\nd",
		`<!--$?--><template id="B:1"></template>Loading<!--/$--><div hidden id="S:2">a</div>`: "Loading\n\na",
		`<main><p>` + paragraph + `</main><div hidden id="S:1">In stock</div>`:                paragraph + "\n\nIn stock",
		`<div hidden id="S:1">a<template id="B:1"></template></div>`:                          "a",
		// The placeholder of the second segment goes with the fallback of the first.
		`<!--$?--><template id="B:1"></template><template id="P:2"></template><!--/$--><div hidden id="S:1">a</div><div hidden id="S:2">b</div>`: "a\n\nb",
	})
}

func TestCodeHasItsLinesAndNotTheirNumbers(t *testing.T) {
	const want = "´´´\nx = 5\n\n  7\n´´´"
	inBothFormats(t, map[string]string{
		"<pre><span style='user-select:none'>1</span>x = 5\n<span class=ln>2</span>\n<span class=line-number> 3 </span>  <span class=n>7</span></pre>": want,
		"<table><tr><td><pre>1\n2\n3</pre><td><pre>x = 5\n\n  7</pre></table>":                                                                         want,
		"<table><tr><td class=blob-num>1<td>x = 5<tr><td class=blob-num>2<td><tr><td class=blob-num>3<td>  7</table>":                                  want,
		"<pre><code><span class=line>x = 5</span><span class=line></span><span class=line>  7</span></code></pre>":                                     want,
		"<pre><span class=line>x = 5</span>\n<span class=line></span>\n<span class=line>  7</span></pre>":                                              want,
		"<pre><span style='display:flex'>x = 5\n</span><span style='display:flex'>\n</span><span style='display:flex'>  7\n</span></pre>":              want,
		"<pre><span class=token-line>x = 5<br></span><span class=token-line><br></span><span class=token-line>  7<br></span></pre>":                    want,
		"<pre><code>x = 5</code><code></code><code>  7</code></pre>":                                                                                   want,
		"<div class=fragment><div class=line><span class=lineno>  1</span>x = 5</div>\n<div class=line></div>\n<div class=line>  <b>7</b></div></div>": want,
		"<pre><span class=n>1</span>\n<span class=n>2</span></pre>":                                                                                    "´´´\n1\n2\n´´´",
		"<div class=poem><div class=line>a</div><div class=line>b</div></div>":                                                                         "a\n\nb",
		"<table><tr><td>1<td>a<tr><td>2<td>b</table>":                                                                                                  "| | |\n| --- | --- |\n| 1 | a |\n| 2 | b |",
	})
}

func TestFormulasAreTeX(t *testing.T) {
	inBothFormats(t, map[string]string{
		`So \(a_{i}=\frac{1}{2}\), \[b*c\] and $$d_1$$ or $e^2$.`:                                                  `So ´\(a_{i}=\frac{1}{2}\)´, ´\[b*c\]´ and ´$$d_1$$´ or ´$e^2$´.`,
		`\begin{a}\begin{b}x\end{b}\end{a} *`:                                                                      `´\begin{a}\begin{b}x\end{b}\end{a}´ \*`,
		`$5 or_ $6, \(open`:                                                                                        `$5 or\_ $6, \\(open`,
		`<math><mroot><mn>8</mn><mn>3</mn></mroot></math>`:                                                         `´\sqrt[3]{8}´`,
		`<math><mfrac><mi>n</mi><mi>k</mi></mfrac></math>`:                                                         `´\frac{n}{k}´`,
		`<math><mfrac linethickness=0><mi>n</mi><mi>k</mi></mfrac></math>`:                                         `´{n \atop k}´`,
		`<math><mover><mi>x</mi><mo>¯</mo></mover><mo>{</mo></math>`:                                               `´x^{¯}\{´`,
		`<math><msubsup><mrow><mi>a</mi><mi>b</mi></mrow><mn>1</mn><mn>2</mn></msubsup><mtext> if </mtext></math>`: `´{ab}_{1}^{2} if´`,
		`<math><mfenced open=[ close=]><mtable><mtr><mtd>1</mtd><mtd>2</mtd></mtr><mtr><mtd>3</mtd><mtd>4</mtd></mtr></mtable></mfenced></math>`: `´[\begin{matrix}1 & 2 \\ 3 & 4\end{matrix}]´`,
	})
}

func TestPicturesLeaveATrace(t *testing.T) {
	inBothFormats(t, map[string]string{
		`<table><tr><th>a<th>b<th>c<tr><td><svg aria-label=Yes><path d=x /></svg><td><svg><title>No</title></svg><td><i aria-label=Part></i></table>`: "| a | b | c |\n| --- | --- | --- |\n| Yes | No | Part |",
		`<p>` + paragraph + `<p><img data-src=/a><p>` + paragraph:                                                                                     paragraph + "\n\n![image](https://example.com/a)\n\n" + paragraph,
	})
	source := `<p>` + paragraph + `<img data-src=/a alt=""><img src=/icon width=16><img src=/rule alt="">`
	if got := Convert([]byte(source), Options{Main: true, NoAddresses: true}).Text; got != paragraph+" [image]" {
		t.Errorf("got %q", got)
	}
}
