package markdown

import (
	"strings"
	"testing"
)

// In these tables ´ stands for a backtick.
func ticks(s string) string { return strings.ReplaceAll(s, "´", "`") }

var conversions = []struct{ name, html, want string }{
	{"empty", "", ""},
	{"title", "<title> A &amp;\nB </title><p>c", "# A & B\n\nc"},
	{"title that the heading repeats", "<title>A</title><h1>A</h1>", "# A"},
	{"headings", "<h2>a<br>b</h2><h6><b>c</b> #</h6><h3></h3>d", "## a b\n\n###### c \\#\n\nd"},
	{"permalink", `<h2><a href="#a">A</a><a href="#a">¶</a></h2>`, "## A"},
	{"white space", "<p> a \n b&nbsp;<b> c </b> d</p>", "a b **c** d"},
	{"breaks", "a<br>b<br><br>c<hr>d<br>", "a  \nb\n\nc\n\n---\n\nd"},
	{"references", "&lt;&eacute;&#x65E5;&#150;&copy &bogus; AT&T", `\<é日–© \&bogus; AT\&T`},
	{"controls", "a\x1b[0m\x00b&#27;\u009b\u00adc", `a\[0mbc`},
	{"styles", "<b>a</b> <i>b</i> <del>c</del> <kbd>d</kbd> <b>e</b><b>f</b>", "**a** *b* ~~c~~ ´d´ **ef**"},
	{"a style that Markdown cannot close", "<b>a:</b>b", "a:b"},
	{"struck price", "was<s>5$</s>4", "was~~5$~~ 4"},
	{"backticks in code", "<code>a`*b</code>", "´´ a´*b ´´"},
	{"notation", "10<sup>6</sup> e<sup>x+1</sup> <q>a</q> <ruby>漢<rp>(<rt>kan<rp>)</ruby>", "10^6 e^(x+1) “a” 漢(kan)"},
	{"lookalikes", "<p># a<p>1. b<p>- c<p>*d* _e_ f_g [h](i) &lt;j>", "\\# a\n\n1\\. b\n\n\\- c\n\n\\*d\\* \\_e\\_ f_g \\[h\\](i) \\<j>"},

	{"script and style", "<script>a<b</script><style>p{}</style><p>c", "c"},
	{"script within a script", "<script><!--<script></script>a--></script>b", "b"},
	{"comments", "a<!-- <p>b --><!-->c<?d?><![if e]>f", "acf"},
	{"hidden", `<p hidden>a<p style="color:red; DISPLAY : none">b<p style="visibility:hidden">c<p>d<template>e</template><dialog>f</dialog>`, "d"},
	{"hidden until found", `<body hidden><p hidden=until-found>a<div hidden id="S:1">b</div>`, "a\n\nb"},
	{"drawing", `a <svg><title>b</title><path d="c"/><text>d</text></svg> e`, "a d e"},
	{"noscript", "<noscript><p>a</p></noscript>", "a"},
	{"form", `<label>Size</label><select><option>S<option>M</select><input value=a><button>Buy</button>`, "Size S, M Buy"},

	{"unclosed drawing", `<svg><path d="a"><p>b`, "b"},
	{"self-closed", `<svg/><script src=a /><math/><iframe/>b`, "b"},
	{"unclosed title", "<title>a<p>b", "a\n\nb"},
	{"misnested styles", "<b>a<i>b</b>c</i>d", "**ab**cd"},
	{"style across a block", "<b>a<p>b</b> c</p>d", "**a**\n\n**b** c\n\nd"},
	{"unclosed link", "<a href=/a>a<a href=/b>b", "[a](https://example.com/a)[b](https://example.com/b)"},
	{"after the end", "<body>a</body></html><p>b", "a\n\nb"},
	{"XHTML", `<?xml version="1.0"?><title/><a id="a"/><pre><![CDATA[a<b>]]></pre>`, "´´´\na<b>\n´´´"},
	{"upper case", "<P>a<A HREF=/b>b</A><SCRIPT>c</SCRIPT>", "a[b](https://example.com/b)"},
	{"cut inside a tag", `a<a href="b`, "a"},

	{"links", `<a href="../c?d&copy=1&amp;e">a</a> <a href="#f">b</a>`, "[a](https://example.com/a/c?d&copy=1&e) b"},
	{"links within the page", `<a href="page.html?q=1#a">a</a> <a href="page.html#b">b</a> <a href="#/c">c</a>`, "a [b](https://example.com/a/b/page.html#b) [c](https://example.com/a/b/page.html?q=1#/c)"},
	{"base", `<base href="//other.test/x/"><a href=y>a</a>`, "[a](https://other.test/x/y)"},
	{"awkward destination", `<a href="/a b(c))<">a</a>`, "[a](https://example.com/a%20b(c)%29%3C)"},
	{"refused schemes", "<a href=' Java\nScript:a'>a</a> <a href=data:,b>b</a>", "a b"},
	{"link after an exclamation", "a!<a href=/b>b</a>", `a\![b](https://example.com/b)`},
	{"link around blocks", "<a href=/a><h2>a</h2><p>b</p></a>", "## [a](https://example.com/a)\n\nb"},
	{"icon link", `<a href=/a aria-label=Next><svg></svg></a>`, "[Next](https://example.com/a)"},
	{"link like a definition", "<a href=/a><code>a]:b</code></a>", "[´a] :b´](https://example.com/a)"},
	{"directory index", "<pre><a href=../>../</a>\n<a href=/long>l..</a>   12 kB\n</pre>", "[../](https://example.com/a/)  \n[l..](https://example.com/long) 12 kB"},
	{"images", `<img src=/a alt="a [b]"><img src=/c alt=""><img src=/d width=1>`, `![a \[b\]](https://example.com/a)`},
	{"data image", `<img src="data:image/png;base64,AAAA" alt=a>`, "a"},
	{"lazy image", `<img src=/wait data-src=/a alt=a><noscript><img src=/a alt=a></noscript>`, "![a](https://example.com/a)"},
	{"frames", `<frameset><frame src=/a title=A></frameset>`, "[A](https://example.com/a)"},
	{"refresh", `<meta http-equiv=refresh content="0; url=/a">`, "[Redirect](https://example.com/a)"},

	{"nested lists", "<ol start=9><li>a<ul><li>b<li>c</ul><li>d<p>e</ol>f", "9. a\n   - b\n   - c\n10. d\n\n    e\n\nf"},
	{"list directly in a list", "<ul><li>a</li><ul><li>b</li></ul><li>c</ul>", "- a\n  - b\n- c"},
	{"adjacent lists", "<ul><li>a</ul><ul><li>b<li>c</ul><ul><li>d</ul>e<ul><li>f</ul>", "- a\n\n* b\n* c\n\n- d\n\ne\n\n- f"},
	{"adjacent numbered lists", "<ol><li>a</ol><ol><li>b</ol><ol start=2><li>c</ol><ul><li>d</ul>", "1. a\n\n1) b\n\n2) c\n\n- d"},
	{"adjacent inner lists", "<ul><li>a<ul><li>b</ul><ul><li>c</ul><li>d<ul><li>e</ul></ul>", "- a\n  - b\n  * c\n- d\n  - e"},
	{"reversed list", "<ol reversed><li>a<li>b</ol>", "2. a\n1. b"},
	{"tasks", "<ul><li><input type=checkbox checked> a<li><input type=checkbox>b</ul>", "- [x] a\n- [ ] b"},
	{"quotations", "<blockquote>a<p>b<blockquote>c</blockquote></blockquote>d", "> a\n>\n> b\n>\n> > c\n\nd"},

	{"code", "<pre><code class='x language-go'>\r\n\ta &lt; b\r\n\r\n  *c*\n</code></pre>", "´´´go\n\ta < b\n\n  *c*\n´´´"},
	{"fence in code", "<div class=highlight-md><pre>```<br>a</pre></div>", "´´´´md\n´´´\na\n´´´´"},
	{"lines as blocks", "<pre><div>a</div><div> b</div></pre>", "´´´\na\n b\n´´´"},
	{"code in a list", "<ul><li>a<pre>b\n\nc</pre></ul>", "- a\n\n  ´´´\n  b\n\n  c\n  ´´´"},
	{"TeX", `<math><mi>x</mi><annotation encoding="application/x-tex">\pi</annotation></math><span aria-hidden=true>x</span>`, `´\pi´`},
	{"MathML", "<math><mfrac> <mi>a</mi> <msup><mi>b</mi><mn>2</mn></msup></mfrac></math>", `´\frac{a}{b^{2}}´`},

	{"table", "<table><caption>t<tr><th>a<th>b|c<tr><td><code>|</code><td>d<p>e</table>", "t\n\n| a | b\\|c |\n| --- | --- |\n| ´\\|´ | d<br>e |"},
	{"table without a header", "<table><tr><td>a<td>b<tr><td>c<td>d<td>e</table>", "| | | |\n| --- | --- | --- |\n| a | b |\n| c | d | e |"},
	{"spans", "<table><tr><th colspan=2>a<th>b<tr><td rowspan=2>c<td>d<td>e<tr><td>f<td>g</table>", "| a | | b |\n| --- | --- | --- |\n| c | d | e |\n| c | f | g |"},
	{"layout table", "<table><tr><td><h2>a</h2>b<td>c<tr><td>d<td>e</table>", "## a\n\nb\n\nc\n\nd e"},
	{"data inside layout", "<table><td><table><tr><th>a<th>b</table></table>", "| a | b |\n| --- | --- |"},
	{"text outside the cells", "<table>a<tr><th>b<th>c</table>", "a\n\nb c"},
}

func TestConversions(t *testing.T) {
	for _, c := range conversions {
		if got := full(c.html); got != ticks(c.want) {
			t.Errorf("%s:\n got %q\nwant %q", c.name, got, ticks(c.want))
		}
	}
}

func TestStructureSurvivesRendering(t *testing.T) {
	for _, source := range []string{
		`<ul><li>a<ol><li>b<ul><li>c</li></ul></li><li>d</li></ol></li><li>e</li></ul>`,
		`<ol start="99"><li><p>a</p><pre><code class="language-c++">´´´ ~~~ &lt;b&gt;</code></pre></li><li><p>b</p></li></ol>`,
		`<ul><li><p>a</p><ol start="3"><li>b</li></ol></li></ul>`,
		`<blockquote><h2>a</h2><ul><li><blockquote><p>b<br>c</p></blockquote></li></ul></blockquote>`,
		`<ul><li><table><thead><tr><th>a|b</th><th><code>c|d</code></th></tr></thead><tbody><tr><td>e\</td><td>f<br>g</td></tr></tbody></table></li></ul>`,
		`<p><a href="https://e.test/a_(b)?c&amp;amp;d"><img src="https://e.test/%29" alt="e]"></a></p>`,
		`<p>日本<strong>語</strong>と<em>a</em>, <del>b.</del> <code>´c´</code></p>`,
	} {
		source = ticks(source)
		if got := rendered(t, full(source)); withoutSpace(got) != withoutSpace(source) {
			t.Errorf("\n got %s\nwant %s", got, source)
		}
	}
}

func TestFragment(t *testing.T) {
	for _, c := range []struct{ html, want string }{
		{`a<h2 id=x>b</h2>`, "## b"},
		{`a<h2>b <span id=x>c</span></h2>`, "## b c"},
		{`a<a name=x></a><h2>b</h2><p id=x>c`, "## b\n\nc"},
		{`a<h2>b<a id=x href=#x>¶</a></h2>c`, "## b\n\nc"},
		{`<ul><li>a<li id=x>b</ul>`, "- b"},
		{`a<pre>b<span id=x>c</span></pre>`, "```\nbc\n```"},
		{`<table><tr><th>a<th>b<tr id=x><td>c<td>d</table>`, "| c | d |"},
		{`a<div hidden><p id=x>b</div><p>c`, "c"},
		{`<p>a<footer><p id=x>b</footer>`, "b"},
		{`<p id=y>a`, "absent"},
	} {
		doc, got := Convert([]byte(c.html), Options{URL: pageURL, Main: true, Fragment: "x"}), "absent"
		if doc.FragmentAt >= 0 {
			got = doc.Text[doc.FragmentAt:]
		}
		if got != c.want {
			t.Errorf("%s: the section is %q, want %q", c.html, got, c.want)
		}
	}
}

func TestNeedsBrowser(t *testing.T) {
	script := "<script>" + strings.Repeat("work();", 5000) + "</script>"
	for _, c := range []struct {
		name, html string
		want       bool
	}{
		{"much script, little text", script + "<p>" + strings.Repeat("word ", 40), true},
		{"empty shell", `<title>App</title><noscript>Enable JavaScript to run this application, please.</noscript><div id=root></div><script src=a.js></script>`, true},
		{"much script and an article", script + "<p>" + strings.Repeat("word ", 400), false},
		{"small page", `<script src=a.js></script><script>a()</script><p>Hello`, false},
		{"empty page", "<p>", false},
	} {
		if got := Convert([]byte(c.html), Options{Main: true}).NeedsBrowser; got != c.want {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}

func TestArticleAfterALongHead(t *testing.T) {
	if got := full("<head>" + strings.Repeat(`<meta name=a content=b><style>p{}</style>`, 22_000) + "</head><p>a"); got != "a" {
		t.Errorf("got %q", got)
	}
}
