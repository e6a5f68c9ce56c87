package feed

import (
	"strings"
	"testing"

	"airlock/shared/abi"
	"airlock/shared/fault"
)

func TestAFeedIsAShortList(t *testing.T) {
	long := strings.Repeat("word ", 100)
	for name, c := range map[string][2]string{
		"RSS": {`<?xml version="1.0"?><rss version="2.0"><channel><title>News &amp; views</title>
			<atom:link rel="self" href="/feed"/><link>https://example.com/</link><description>All of it</description>
			<item><media:title>Photo</media:title><title>Vec&lt;T&gt; [1]</title><link> /a?x=1&copy=2 </link>
				<pubDate>Tue, 04 Mar 2025 10:00:00 +0800</pubDate><dc:creator><![CDATA[Desk]]></dc:creator>
				<description><![CDATA[<p>One <b>bold</b>er.</p><script>go()</script><p>Two&nbsp;&hellip;</p>]]></description>
				<enclosure url="https://example.com/a.mp3"/></item>
			<item><guid>https://example.com/b</guid><pubDate>Wed, 5 Mar 2025 09:30:00 GMT</pubDate><description>Only words</description></item>
			<item><title># Not a heading</title><link>javascript:go()</link><pubDate>yesterday</pubDate></item>
			</channel></rss>`, `# [News & views](https://example.com/)

All of it

- [Vec\<T> \[1\]](https://example.com/a?x=1&copy=2) (2025-03-04 10:00+08:00, Desk, [attachment](https://example.com/a.mp3)): One bolder. Two …
- [Only words](https://example.com/b) (2025-03-05 09:30 GMT)
- \# Not a heading (yesterday)
`},
		"Atom": {`<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/blog/"><title>Log</title><link rel="next" href="?page=2"/>
			<entry><title type="html">A &lt;i&gt;b&lt;/i&gt;</title><link rel="edit" href="e"/><link href="1"/><updated>2025-03-04T10:00:00Z</updated>
				<author><name>Team</name><email>t@example.com</email></author>
				<content type="xhtml"><div><p>x &lt; y</p><p>z</p></div></content></entry>
			<entry><title>Long</title><summary>` + long + `</summary></entry></feed>`, `# Log

- [A b](https://example.com/blog/1) (2025-03-04 10:00Z, Team): x < y z
- Long: ` + long[:234] + `…

[More entries](https://example.com/blog/?page=2)
Entries are shortened; their links, or format "raw", give them whole.`},
		"RSS 1.0 in GBK": {`<?xml version="1.0" encoding="GBK"?><rdf:RDF><channel><title>` + "\xd0\xc2\xce\xc5" + `</title></channel>
			<item><title>a</title><dc:date>2025-03-04</dc:date></item></rdf:RDF>`, "# 新闻\n\n- a (2025-03-04)\n"},
		"empty":     {`<rss><channel/></rss>`, "# Feed\n\nIt has no entries.\n"},
		"cut short": {`<rss><channel><item><title>a</title></item><it`, "# Feed\n\n- a\nThe feed is incomplete: its XML ends early."},
	} {
		out, err := Convert(abi.ConvertInput{URL: "https://example.com/feed", MaxBytes: 1 << 20}, []byte(c[0]))
		if err != nil {
			t.Fatal(name, err)
		}
		if got := out.Text + strings.Join(out.Notes, " "); got != c[1] || out.Cut != (name == "cut short") {
			t.Errorf("%s (cut: %t):\n%s\nwant:\n%s", name, out.Cut, got, c[1])
		}
	}
}

func TestOtherXMLIsRefused(t *testing.T) {
	for _, source := range []string{"", "<html><body/></html>"} {
		if _, err := Convert(abi.ConvertInput{MaxBytes: 100}, []byte(source)); err == nil || fault.From(err).Reason != abi.ReasonOtherType {
			t.Errorf("%q: %v", source, err)
		}
	}
}
