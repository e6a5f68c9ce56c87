package markdown

import (
	"bytes"
	"strings"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"
)

const pageURL = "https://example.com/a/b/page.html?q=1"

func full(source string) string { return Convert([]byte(source), Options{URL: pageURL}).Text }

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

var gfm = goldmark.New(
	goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.TaskList),
	goldmark.WithRendererOptions(goldmarkhtml.WithUnsafe()),
)

// rendered is the HTML that a GFM parser makes of markdown, raw HTML included.
func rendered(t failer, markdown string) string {
	t.Helper()
	var out bytes.Buffer
	if err := gfm.Convert([]byte(markdown), &out); err != nil {
		t.Fatalf("rendering: %v", err)
	}
	return out.String()
}

// textOf is the text of HTML outside scripts and styles, by a tokenizer other than ours.
func textOf(source string) string {
	var text strings.Builder
	tokens, skip := html.NewTokenizer(strings.NewReader(source)), false
	for {
		switch tokens.Next() {
		case html.ErrorToken:
			return text.String()
		case html.TextToken:
			if !skip {
				text.Write(tokens.Text())
			}
		case html.StartTagToken:
			name, _ := tokens.TagName()
			if skip = string(name) == "script" || string(name) == "style"; string(name) == "noscript" {
				tokens.NextIsNotRawText()
			}
		default:
			skip = false
		}
	}
}

func withoutSpace(s string) string { return strings.Join(strings.FieldsFunc(s, unicode.IsSpace), "") }
