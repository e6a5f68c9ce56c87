package markdown

import (
	"strings"
	"testing"
)

func TestAnchors(t *testing.T) {
	for _, c := range []struct{ html, want string }{
		{`a<section id=x><h2>b</h2>c</section>d`, "## b\n\nc\n\n"},
		{`a<div id=x>b</div>`, "b"},
		{`a<h2 id=x>b</h2>c`, "## b\n\nc…"},
		{`a<h2>b<a id=x href=#x>¶</a></h2>c`, "## b\n\nc…"},
		{`a<p><a name=x></a><p>b`, "b…"},
		{`<dl><dt id=x>a<dt id=y>b<dd>c<dl><dt id=z>d<dd>e</dl><dt>f<dd>g</dl>`, "a\n\nb\n\nc\n\nd\n\ne\n\n"},
		{`<dl><dt><a name=x></a>a<dd>b<dt>c</dl>`, "a\n\nb\n\n"},
		{`<table><tr><th>a<th>b<tr id=x><td>c<td>d<tr><td>e<td>f<td>g</table>`, "| c | d |\n"},
		{`a<pre id=x>b</pre>c`, "```\nb\n```\n\n"},
	} {
		doc := Convert([]byte(c.html), Options{})
		anchor := doc.Anchors[0]
		got := doc.Text[anchor.At:] + "…"
		if anchor.End != 0 {
			got = doc.Text[anchor.At:anchor.End]
		}
		if anchor.ID != "x" || got != c.want {
			t.Errorf("%s: %q is %q, want %q", c.html, anchor.ID, got, c.want)
		}
	}
}

func jsonLD(json string) string { return `<script type="application/ld+json">` + json + `</script>` }

func TestMetadata(t *testing.T) {
	for _, c := range []struct {
		html string
		want Metadata
	}{
		{"<title>A &amp;\n\x1bB</title><meta name=Author content='C D'><meta content=2024-03-01T10:00Z property=article:published_time>", Metadata{"A & B", "C D", "2024-03-01"}},
		{`<meta property=og:title content=A><meta property=article:author content=https://e.test/me>`, Metadata{Title: "A"}},
		{jsonLD(`{"author":[{"name":"A"},"B"],"datePublished":"1 May 2020"}`), Metadata{"", "A, B", "1 May 2020"}},
		{jsonLD(`{"@graph":[{"author":{"@id":"#a"}},{"@type":"Person","@id":"#a","name":"\u5f20"}]}`), Metadata{Author: "张"}},
		{jsonLD(`{"@type":"Product","review":[{"author":"A","datePublished":"2020-01-01"}]}`), Metadata{}},
		{jsonLD(`[{"author":"A",,]`) + jsonLD(`[[[[[[[[[`) + jsonLD(`{"a"}`) + jsonLD(`[}`), Metadata{Author: "A"}},
		{"<title>" + strings.Repeat("茶", 1000) + "</title>", Metadata{Title: strings.Repeat("茶", 66)}},
	} {
		if got := Convert([]byte(c.html), Options{}).Metadata; got != c.want {
			t.Errorf("%s: got %q", c.html, got)
		}
	}
}

func TestTitleStandsOnce(t *testing.T) {
	for source, want := range map[string]string{
		"<title>Tea | Kettle Blog</title><h1>Tea</h1>":                "# Tea",
		"<title>Blog: Green tea at home</title><h1>Green Tea at Home": "# Green Tea at Home",
		"<title>Tea - Blog</title><h2>Menu</h2><h1>Tea<a href=#t>¶":   "## Menu\n\n# Tea",
		"<title>Teapots | Blog</title><h1>Tea</h1>":                   "# Teapots | Blog\n\n# Tea",
		"<title>Green tea | Blog</title><h1>Blog</h1>":                "# Green tea | Blog\n\n# Blog",
	} {
		if got := full(source); got != want {
			t.Errorf("%s: got %q", source, got)
		}
	}
}

func TestTextThatOnlyMetadataHolds(t *testing.T) {
	const description = `<meta name=description content="About *tea*">`
	for _, c := range []struct {
		html, want string
		from       bool
	}{
		{`<title>T</title><div id=app></div>` + description, "# T\n\nAbout \\*tea\\*", true},
		{description + jsonLD(`{"articleBody":"One.\nTwo &amp; three."}`), "One.\n\nTwo & three.", true},
		{jsonLD(`{"description":"<ul><li>a</li></ul>"}`), "- a", true},
		{description + "<p>Hello", "Hello", false},
		{description + "About *tea*", "About \\*tea\\*", false},
	} {
		if doc := Convert([]byte(c.html), Options{Main: true}); doc.Text != c.want || doc.FromMetadata != c.from {
			t.Errorf("%s: got %q, %v", c.html, doc.Text, doc.FromMetadata)
		}
	}
}

func TestRefresh(t *testing.T) {
	refresh := func(content string) string { return `<meta http-equiv=Refresh content="` + content + `">` }
	for source, want := range map[string]string{
		refresh("0;URL='../c?d=1&amp;e'") + "<p>Redirecting": "https://example.com/a/c?d=1&e",
		refresh("3, /c?d=1"):                               "https://example.com/c?d=1",
		refresh("0;url=/c") + "<p>" + sentences(9):         "",
		refresh("600;url=/logout"):                         "",
		refresh("0;url=javascript:a()"):                    "",
		refresh("0;url=?q=1#a"):                            "",
		refresh("5"):                                       "",
		"<noscript>" + refresh("0;url=/c") + "</noscript>": "",
	} {
		if got := Convert([]byte(source), Options{URL: pageURL}).Refresh; got != want {
			t.Errorf("%s: got %q", source, got)
		}
	}
}

func TestNoAddresses(t *testing.T) {
	const source = `<p>See <a href=/a>this</a><img src=/b alt="a map"><iframe src=/c title=Film></iframe>`
	if got := Convert([]byte(source), Options{URL: pageURL, NoAddresses: true}).Text; got != "See this a map Film" {
		t.Errorf("got %q", got)
	}
}

func TestFields(t *testing.T) {
	for source, want := range map[string]string{
		`<label>Title <input name=t value=T102></label><label for=s>Status</label>
		<select id=s name=s><option>Open<option selected>Closed</select>
		<label><input type=checkbox checked>Private</label><input type=submit value=Save>`: "Title [T102] Status [Closed] [x] Private Save",
		`<input name=q value="a]*"><input placeholder=Name><input type=radio name=r>`:              `q: [a\]\*] Name: [] [ ] r`,
		`<select><option>a<option>b</select><select multiple><option selected>c<option selected>d`: "[a] [c, d]",
		`<input value=s3cret type=password><input type=hidden value=token>`:                        "[not shown]",
		`<input name=password_set type=checkbox checked>`:                                          "[x] password_set",
		`<table><tr><th>a<th>b<tr><td><input value=1><td><input value=2></table>`:                  "| a | b |\n| --- | --- |\n| [1] | [2] |",
	} {
		for _, main := range []bool{false, true} {
			if got := Convert([]byte(source), Options{Fields: true, Main: main}).Text; got != want {
				t.Errorf("%s: got %q", source, got)
			}
		}
	}
}
