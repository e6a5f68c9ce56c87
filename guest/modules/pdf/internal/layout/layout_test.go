package layout_test

import (
	"bytes"
	"fmt"
	"html"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"airlock/guest/modules/pdf/internal/layout"
	"airlock/guest/modules/pdf/internal/page"
)

var paper = page.Box{Right: 600, Bottom: 800}

func write(p *page.Page, text string, x, y, size float32, style page.Style) {
	afterSpace := true
	for _, char := range text {
		if char != ' ' {
			box := page.Box{Left: x, Top: y - size, Right: x + size/2, Bottom: y}
			p.Glyphs = append(p.Glyphs, page.Glyph{Rune: char, Box: box, X: x, Y: y, Size: size, Style: style, AfterSpace: afterSpace})
		}
		x, afterSpace = x+size/2, char == ' '
	}
}

func markdown(p *page.Page) string {
	var text strings.Builder
	for _, block := range layout.Read(p).Blocks(layout.Context{}) {
		text.WriteString(block.Markdown + "\n\n")
	}
	return text.String()
}

// randomPage scatters numbered phrases, rules and shades over a lattice, so that many of them line up.
func randomPage(random *rand.Rand) (p *page.Page, phrases int) {
	p, phrases = &page.Page{Box: paper}, random.IntN(150)
	columns, rows, pitch := 1+random.IntN(8), 1+random.IntN(40), float32(4+random.IntN(12))
	place := func() (x, y float32) {
		return float32(20 + random.IntN(columns)*480/columns), 150 + pitch*float32(random.IntN(rows))
	}
	forms := []string{
		"W%03dw", "7%03d7", "• w%03dw", "1. W%03dw",
		"w%03dw and more of the same words", "Table 1 w%03dw", "W%03dw ......", "(7%03d7)",
	}
	for i := range phrases {
		x, y := place()
		size := []float32{10, 10, 10, 7, 14}[random.IntN(5)]
		write(p, fmt.Sprintf(forms[random.IntN(len(forms))], i), x, y, size, page.Style(random.IntN(8)*random.IntN(2)))
	}
	for range random.IntN(3) * random.IntN(20) {
		x, y := place()
		right, bottom := place()
		box := page.Box{Left: min(x, right) - 3, Top: min(y, bottom) + 3, Right: max(x, right) - 3, Bottom: max(y, bottom) + 3}
		p.Fills = append(p.Fills, page.Fill{Box: box, Color: random.Uint32()})
	}
	return p, phrases
}

func FuzzNoTextIsLostOrDoubled(f *testing.F) {
	for seed := range uint64(300) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		p, phrases := randomPage(rand.New(rand.NewPCG(seed, 0)))
		got := strings.ReplaceAll(strings.ToLower(markdown(p)), "~~", "")
		prose := regexp.MustCompile(`(?m)^\|.*`).ReplaceAllString(got, "") // a table repeats a cell that spans
		for i := range phrases {
			times := func(text string) int {
				return strings.Count(text, fmt.Sprintf("w%03dw", i)) + strings.Count(text, fmt.Sprintf("7%03d7", i))
			}
			if times(got) == 0 || times(prose) > 0 && times(got) > 1 {
				t.Fatalf("phrase %d stands %d times in:\n%s", i, times(got), got)
			}
		}
	})
}

// Tags, fields and marks come from the file, and need not agree with what it draws.
func FuzzAnyPageIsLaidOut(f *testing.F) {
	for seed := range uint64(100) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 1))
		var open *layout.OpenTable
		for range 3 {
			p, _ := randomPage(random)
			for row := range random.IntN(6) {
				for range random.IntN(5) {
					p.Cells = append(p.Cells, page.Cell{Table: 1 + row/4, Row: row, Columns: random.IntN(3), Rows: random.IntN(3), IsHeader: random.IntN(2) == 0})
				}
			}
			backward, cell := random.IntN(3), int32(0)
			for i := range p.Glyphs {
				g := &p.Glyphs[i]
				if i == 0 || g.Y != p.Glyphs[i-1].Y {
					cell = random.Int32N(int32(len(p.Cells) + 1))
				}
				g.Cell = cell
				if random.IntN(2) < backward {
					g.Rune = []rune("لاשׁ(ً)٣")[random.IntN(8)]
				}
				switch area := g.Box.Grown(float32(random.IntN(3))); random.IntN(600) {
				case 0:
					p.Fields = append(p.Fields, page.Field{Box: area, Name: "name", Value: []string{"a b", page.Ticked, " "}[i%3]})
				case 1:
					p.Squares = append(p.Squares, page.Fill{Box: area, Color: page.White})
				case 2:
					p.Struck, p.Remarks = append(p.Struck, area), append(p.Remarks, page.Remark{Kind: "Note", Marked: []page.Box{area}})
				}
			}
			glyphs := len(p.Glyphs)
			blocks := layout.Read(p).Blocks(layout.Context{RunIns: true, Before: func() *layout.OpenTable { return open }})
			if glyphs > 0 && len(blocks) == 0 {
				t.Fatalf("%d glyphs gave nothing", glyphs)
			}
			open = layout.EndOf(blocks)
		}
	})
}

func TestTextNeverBecomesMarkup(t *testing.T) {
	parts := []string{"a", "b", "1", " ", " ", "*", "_", "`", "~", "[", "]", "(", ")", "<", ">", "!", "#", "&amp;", `\`, "|", ":", "=", "+", "/"}
	parser := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough))
	paragraph := regexp.MustCompile(`^<p>([^<]*)</p>\n$`)
	random := rand.New(rand.NewPCG(1, 0))
	for range 3000 {
		var text string
		for range 1 + random.IntN(8) {
			text += parts[random.IntN(len(parts))]
		}
		text = strings.Join(strings.Fields(text), " ")
		p := &page.Page{Box: paper}
		write(p, text, 50, 400, 10, 0)
		got := markdown(p)
		if got == "" || strings.HasPrefix(got, "- ") || strings.HasPrefix(got, "1") {
			continue // a list's item
		}
		var rendered bytes.Buffer
		err := parser.Convert([]byte(got), &rendered)
		if match := paragraph.FindStringSubmatch(rendered.String()); err != nil || match == nil || html.UnescapeString(match[1]) != text {
			t.Fatalf("%q became %q, which reads %q (%v)", text, got, rendered.String(), err)
		}
	}
}
