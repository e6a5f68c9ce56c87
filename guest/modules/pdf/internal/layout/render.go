package layout

import (
	"slices"
	"strings"

	"airlock/guest/internal/mdtext"
)

func (r *reader) render(passages []*passage) []Block {
	blocks := make([]Block, len(passages))
	var list list
	for i, p := range passages {
		block := &blocks[i]
		block.Kind = p.kind
		if p.kind != Item {
			list = nil
		}
		switch p.kind {
		case Table:
			*block = r.tableBlock(p.lines[0].table)
		case Code:
			block.Markdown = renderCode(p.lines)
		case Heading:
			block.Markdown = strings.Repeat("#", p.level) + " " +
				strings.ReplaceAll(r.inline(wordsOf(p.lines)), " #", ` \#`)
		case Item:
			block.Markdown = r.renderItem(p, &list)
		case Paragraph:
			block.Markdown = mdtext.Start(r.inline(wordsOf(p.lines)))
		}
		block.Body = (p.kind == Paragraph || p.kind == Item) && abs(p.size()-r.em) < 0.07*r.em
	}
	return blocks
}

func wordsOf(lines []*line) [][]word {
	words := make([][]word, len(lines))
	for i, l := range lines {
		words[i] = l.words()
	}
	return words
}

// list holds the open items of a nested list, the outermost first.
type list []openItem

type openItem struct {
	left float32
	// indent is where its content starts in Markdown.
	indent int
}

func (r *reader) renderItem(p *passage, open *list) string {
	const maxDepth = 8
	words := wordsOf(p.lines)
	mark, marker := words[0][0], "- "
	digits, rest := leadingNumber(mark.text)
	switch {
	case isBullet(mark.text):
		words[0] = words[0][1:]
	case digits > 0 && (rest == "." || rest == ")"):
		words[0], marker = words[0][1:], mark.text+" "
	}
	// Numbers are set flush right, so their starts differ a little.
	isOutside := func(item openItem) bool {
		return mark.Left < item.left+0.8*mark.size || mark.Left > item.left+8*mark.size
	}
	for len(*open) > 0 && (isOutside(last(*open)) || len(*open) >= maxDepth) {
		*open = (*open)[:len(*open)-1]
	}
	indent := 0
	if len(*open) > 0 {
		indent = last(*open).indent
	}
	*open = append(*open, openItem{mark.Left, indent + len(marker)})
	return strings.Repeat(" ", indent) + marker + mdtext.Start(r.inline(words))
}

func renderCode(lines []*line) string {
	const maxSpaces = 80
	left := slices.MinFunc(lines, func(a, b *line) int { return ascending(a.Left, b.Left) }).Left
	first := lines[0].first()
	advance := max32(first.Width()/float32(len([]rune(first.text))), 0.4*first.size)
	var code strings.Builder
	for i, l := range lines {
		if i > 0 && l.base-lines[i-1].base > 1.8*l.size {
			code.WriteByte('\n')
		}
		end := left
		for j, w := range l.words() {
			spaces := min(int((w.Left-end)/advance+0.5), maxSpaces)
			if j > 0 && !w.glued {
				spaces = max(spaces, 1)
			}
			code.WriteString(strings.Repeat(" ", max(spaces, 0)) + codeText([]word{w}))
			if w.leader {
				code.WriteString(" …")
			}
			end = w.Right
		}
		code.WriteByte('\n')
	}
	return mdtext.Fence("", code.String())
}
