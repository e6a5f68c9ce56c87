package extract

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"airlock/guest/internal/prose"
)

// Messages is what a page's markup sets apart as news for its reader.
type Messages struct {
	// Errors are all that is marked as one. Alerts are those that are announced to the whole page.
	Errors, Alerts []string
	Successes      []string
}

// Messages finds them by role, class and colour.
func (p *Page) Messages() (m Messages) {
	walk(p.root, func(n *html.Node) bool {
		if isUnseen(n) || n.DataAtom == atom.A || n.DataAtom == atom.Button ||
			isTable(n) && len(readTable(n).head) > 0 {
			return false
		}
		isError := marksError(n)
		if !isError && !marksSuccess(n) || n.DataAtom == atom.Body || n.DataAtom == atom.Html ||
			first(n, marksError) != nil {
			return true
		}
		text := strings.TrimSpace(strings.Trim(lineOf(n), "*×"))
		switch {
		case text == "":
		case !isError:
			m.Successes = append(m.Successes, text)
		case isAnnounced(n) || isAnnounced(n.Parent):
			m.Alerts, m.Errors = append(m.Alerts, text), append(m.Errors, text)
		default:
			m.Errors = append(m.Errors, strings.TrimSpace(fieldOf(n)+" "+text))
		}
		return false
	})
	return m
}

func marksSuccess(n *html.Node) bool {
	return hinted(n, "success succeed ok saved") || hinted(n, "notice") && hinted(n, "flash")
}

func marksError(n *html.Node) bool {
	style := strings.ReplaceAll(strings.ToLower(attribute(n, "style")), " ", "")
	isRed := prose.OneOf(strings.ToLower(attribute(n, "color")), "red #f00 #ff0000") ||
		strings.HasPrefix(style, "color:red") || strings.Contains(style, ";color:red")
	return !isControl(n) &&
		(isRed || hinted(n,
			"error errors err errorlist errornote errorbox errormsg danger invalid conflict fail failed failure"))
}

func isAnnounced(n *html.Node) bool {
	return attribute(n, "role") == "alert" ||
		hinted(n, "alert flash toast notification message messages messagelist msg")
}

// fieldOf names the one field that stands beside a message.
func fieldOf(message *html.Node) string {
	var names []string
	walk(message.Parent, func(n *html.Node) bool {
		if isControl(n) {
			names = append(names, attribute(n, "name"))
		}
		return len(names) < 2
	})
	if len(names) != 1 || names[0] == "" {
		return ""
	}
	return names[0] + ":"
}

// Lines returns the page's text, without the values of its fields.
func (p *Page) Lines() []string {
	w := textWriter{skipsControls: true}
	w.inside(p.root)
	return strings.Split(w.String(), "\n")
}

// HasField reports whether a form on the page has a field of that name.
func (p *Page) HasField(name string) bool {
	return first(p.root, func(n *html.Node) bool {
		return slices.Contains([]atom.Atom{atom.Input, atom.Select, atom.Textarea}, n.DataAtom) &&
			attribute(n, "name") == name
	}) != nil
}
