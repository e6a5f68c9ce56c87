package extract

import (
	"strings"

	"airlock/guest/internal/page"
	"airlock/guest/internal/prose"
)

// Messages is what a page's markup sets apart as news for its reader.
type Messages struct {
	// Errors are all that is marked as one. Alerts are those that are announced to the whole page.
	Errors, Alerts []string
	// Successes are all that is marked as one, and Receipts those that are announced.
	Successes, Receipts []string
}

// Messages finds them by role, class and colour.
func (p *Page) Messages() (m Messages) {
	p.Root().Walk(func(n *node) bool {
		if !n.Shows || n.Tag == "a" || n.Tag == "button" || isList(n) {
			return false
		}
		isError := marksError(n)
		if !isError && !marksSuccess(n) || n.Tag == "body" || n.Tag == "html" || n.Find(marksError) != nil {
			return true
		}
		text := strings.TrimSpace(strings.Trim(n.Line(), "*×"))
		switch {
		case text == "":
		case !isError:
			m.Successes = append(m.Successes, text)
			if isAnnounced(n) || isAnnounced(n.Parent) {
				m.Receipts = append(m.Receipts, text)
			}
		case isAnnounced(n) || isAnnounced(n.Parent):
			m.Alerts, m.Errors = append(m.Alerts, text), append(m.Errors, text)
		default:
			m.Errors = append(m.Errors, strings.TrimSpace(fieldOf(n)+" "+text))
		}
		return false
	})
	return m
}

func marksSuccess(n *node) bool {
	return n.Hinted("success succeed ok saved") || isAlertOf(n, "success") || n.Hinted("notice") && n.Hinted("flash")
}

func marksError(n *node) bool {
	style := strings.ReplaceAll(strings.ToLower(n.Attr("style")), " ", "")
	isRed := prose.OneOf(strings.ToLower(n.Attr("color")), "red #f00 #ff0000") ||
		strings.HasPrefix(style, "color:red") || strings.Contains(style, ";color:red")
	const hints = "error errors err errorlist errornote errorbox errormsg danger invalid conflict fail failed failure"
	return !n.HoldsValue() && (isRed || n.Hinted(hints) || isAlertOf(n, "error", "warning", "exception"))
}

// isAlertOf goes by a test id, which is all that tells an alert's kind where class names are generated.
func isAlertOf(n *node, kinds ...string) bool {
	id := n.Attr("data-testid")
	return id != "" && prose.Mentions(id, kinds...) && (prose.Mentions(id, "alert") || n.Holds(isAnnounced))
}

func isAnnounced(n *node) bool {
	return n.Attr("role") == "alert" || n.Hinted("alert flash toast notification message messages messagelist msg")
}

// fieldOf names the one field that stands beside a message.
func fieldOf(message *node) string {
	var names []string
	message.Parent.Walk(func(n *node) bool {
		if n.HoldsValue() {
			names = append(names, n.Attr("name"))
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
	return strings.Split(page.Writer{Breaks: true}.Inside(p.Root()), "\n")
}

// HasField reports whether a form on the page has a field of that name.
func (p *Page) HasField(name string) bool {
	return p.Root().Find(func(n *node) bool {
		return prose.OneOf(n.Tag, "input select textarea") && n.Attr("name") == name
	}) != nil
}
