// Package extract reads pages and CSV files as data. [Parse] gives a [Page], which has rows, labelled
// fields and a link to the next page; [CSV] gives a file's rows. Values are text, as a person sees them.
package extract

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"airlock/guest/internal/tree"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

// maxTags keeps a page's tree within the guest's memory.
const maxTags = 400_000

// Page is a parsed HTML page.
type Page struct {
	root *html.Node
	// url is the page's address, and base what its links are relative to. Both are nil where it is unknown.
	url, base *weburl.URL
}

// Parse reads HTML as a browser does.
func Parse(source, address string) (*Page, error) {
	tooLarge := fault.New(fault.ProviderError, "page-too-large",
		"the page has over %d tags, or nests them too deeply, to be read as data", maxTags).
		Fix("Ask the site for fewer rows on a page, or use its export.")
	if strings.Count(source, "<") > maxTags {
		return nil, tooLarge
	}
	root, err := html.Parse(strings.NewReader(source))
	if err != nil {
		return nil, tooLarge
	}
	p := &Page{root: root}
	p.url, _ = weburl.Parse(address) // without one, links stay as they are written
	p.base = p.url
	if base := first(root, func(n *html.Node) bool { return n.DataAtom == atom.Base && has(n, "href") }); base != nil &&
		p.url != nil {
		joined, _ := p.url.Join(attribute(base, "href"))
		p.base = cmp.Or(joined, p.url)
	}
	return p, nil
}

// WithoutMenus returns a page's HTML less what stands around its content, or all of it if it cannot be read.
func WithoutMenus(source string) string {
	p, err := Parse(source, "")
	if err != nil {
		return source
	}
	var menus []*html.Node
	walk(p.root, func(n *html.Node) bool {
		isMenu := isSurrounding(n) && !isControl(n)
		if isMenu {
			menus = append(menus, n)
		}
		return !isMenu
	})
	for _, menu := range menus {
		menu.Parent.RemoveChild(menu)
	}
	var out strings.Builder
	if html.Render(&out, p.root) != nil {
		return source
	}
	return out.String()
}

// absolute resolves a link. Most need no parser, which is slow in Wasm.
func (p *Page) absolute(href string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/-_?=&"
	if p.base == nil {
		return href
	}
	if strings.HasPrefix(href, "/") && !strings.HasPrefix(href, "//") && strings.Trim(href, plain) == "" {
		return p.base.Origin() + href
	}
	target, err := p.base.Join(href)
	if err != nil {
		return href
	}
	return target.Href()
}

// record builds one item, whose members keep their order.
type record struct{ tree.Value }

func newRecord() *record { return &record{tree.Value{Kind: tree.Object}} }

// add numbers a name that is taken, so that no value is lost.
func (r *record) add(name string, value *tree.Value) {
	r.Keys, r.Items = append(r.Keys, unused(r.Keys, name)), append(r.Items, value)
}

func unused(taken []string, name string) string {
	free := name
	for n := 2; slices.Contains(taken, free); n++ {
		free = name + " " + strconv.Itoa(n)
	}
	return free
}

// distinct names the columns that have no name, and numbers those that share one.
func distinct(headers []string) (names []string) {
	uses := map[string]int{}
	for i, header := range headers {
		name := cmp.Or(header, "column "+strconv.Itoa(i+1))
		for uses[name]++; uses[name] > 1; uses[name]++ {
			name += " " + strconv.Itoa(uses[name])
		}
		names = append(names, name)
	}
	return names
}
