package judged_test

import (
	"bytes"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// link is one as the app served it. A view shows no addresses, so the test reads them for itself: to tell which links
// are alike, and to send one that was held.
type link struct {
	// names are all by which a view may call it, squeezed.
	names []string
	url   *url.URL
}

func linksOf(page []byte, base *url.URL) (links []link) {
	root, _ := html.Parse(bytes.NewReader(page)) // Only reading can fail.
	for _, anchor := range elements(root, "a") {
		href := attribute(anchor, "href")
		address, err := base.Parse(href)
		if err != nil || href == "" || href[0] == '#' {
			continue
		}
		text, names := "", []string{attribute(anchor, "aria-label"), attribute(anchor, "title")}
		for inner := range anchor.Descendants() {
			if inner.Type == html.TextNode {
				text += inner.Data
			}
			names = append(names, attribute(inner, "alt"), attribute(inner, "title"))
		}
		names = append(names, text)
		for i, name := range names {
			names[i] = squeeze(name)
		}
		links = append(links, link{names, address})
	}
	return links
}

// addressesOf returns where the links of that name lead, in the page's order. Since a view leaves out a link's hidden
// words, a part of the text will do if no link has the whole.
func addressesOf(links []link, name string) (addresses []*url.URL) {
	name = squeeze(name)
	if name == "" {
		return nil
	}
	for _, fits := range []func(string, string) bool{strings.EqualFold, strings.Contains} {
		for _, l := range links {
			if slices.ContainsFunc(l.names, func(own string) bool { return fits(own, name) }) {
				addresses = append(addresses, l.url)
			}
		}
		if addresses != nil {
			break
		}
	}
	return addresses
}

func squeeze(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), "")) }

func elements(root *html.Node, tag string) (found []*html.Node) {
	for n := range root.Descendants() {
		if n.Type == html.ElementNode && n.Data == tag {
			found = append(found, n)
		}
	}
	return found
}

func attribute(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}
