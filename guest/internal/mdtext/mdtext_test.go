package mdtext

import (
	"bytes"
	"html"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"pgregory.net/rapid"

	"airlock/conformance/testkit"
)

func TestTextStaysTextInAParagraphAndInACell(t *testing.T) {
	pieces := []string{"a", "1", " ", ".", ")", "(", "*", "_", "`", "[", "]", "|", "~", `\`, "<", ">", "&", "amp;", "#", "-", "+", "=", "!", "字", ":", "/", "@"}
	renderer := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough))
	testkit.Check(t, func(t *rapid.T) {
		for range 20 {
			text := strings.TrimSpace(strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 8).Draw(t, "text"), ""))
			var page bytes.Buffer
			var table Table
			source := table.Header([]byte(Start(Inline(text))+"\n\n"), "h")
			source = table.Row(append(source, '\n'), Inline(text))
			if err := renderer.Convert(source, &page); err != nil {
				t.Fatal(err)
			}
			want := html.EscapeString(text)
			if text != "" && (!strings.HasPrefix(page.String(), "<p>"+want+"</p>") || !strings.Contains(page.String(), "<td>"+want+"</td>")) {
				t.Fatalf("%q became %s", text, &page)
			}
		}
	})
}
