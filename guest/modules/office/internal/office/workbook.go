package office

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"airlock/guest/internal/mdtext"
	"airlock/guest/modules/office/internal/numfmt"
	"airlock/guest/modules/office/internal/office/sheet"
	"airlock/guest/modules/office/internal/xmltree"
)

// workbook holds what the sheets share.
type workbook struct {
	*document
	sheets   []sheetEntry
	strings  []string
	styles   []cellStyle
	from1904 bool
	writer   sheet.Writer
}

type sheetEntry struct {
	number int
	name   string
	hidden bool
	part   *part
}

func (s sheetEntry) String() string { return fmt.Sprintf("%d %q", s.number, s.name) }

type cellStyle struct {
	format *numfmt.Format
	bold   bool
}

func (d *document) convertWorkbook(main *part) error {
	root := main.tree()
	w := &workbook{document: d, from1904: root.Child("workbookPr").Bool("date1904", false)}
	w.writer.Limit = d.in.MaxBytes
	for n := range root.Child("sheets").All("sheet") {
		entry := sheetEntry{number: len(w.sheets) + 1, name: mdtext.Line(unescapeCell(n.Attr("name")), 60)}
		entry.hidden = n.Attr("state") == "hidden" || n.Attr("state") == "veryHidden"
		entry.part = main.byReference(n.PrefixedAttr("id"))
		w.sheets = append(w.sheets, entry)
	}
	first, last, err := d.choosePages(len(w.sheets), "sheet")
	if err != nil {
		return err
	}
	chosen := w.sheets[first-1 : last]
	if d.in.Values && d.in.Section != "" {
		if chosen, err = w.sheetNamed(d.in.Section); err != nil {
			return err
		}
	}
	if len(chosen) > 1 {
		chosen = w.withoutHidden(chosen)
	}
	w.readStyles(main.related("styles").tree())
	main.related("sharedStrings").stream(1, func(n *xmltree.Node) bool {
		w.strings = append(w.strings, richText(n))
		return true
	})
	switch {
	case d.in.Values:
		err = w.giveValues(chosen)
	case d.in.Rows:
		err = w.writeRows(chosen)
	default:
		w.writeMarkdown(chosen)
	}
	d.out.Text = w.writer.String()
	return err
}

func (w *workbook) withoutHidden(sheets []sheetEntry) (visible []sheetEntry) {
	var hidden []sheetEntry
	for _, s := range sheets {
		if s.hidden {
			hidden = append(hidden, s)
		} else {
			visible = append(visible, s)
		}
	}
	if len(hidden) > 0 {
		w.note("Hidden sheets are left out: %s. To read one, give its number as pages.", listed(hidden))
	}
	return visible
}

// listed names the first few of many.
func listed[T any](items []T) string {
	const most = 8
	var names []string
	for _, item := range items[:min(len(items), most)] {
		names = append(names, fmt.Sprint(item))
	}
	if len(items) > most {
		names = append(names, fmt.Sprintf("and %d more", len(items)-most))
	}
	return strings.Join(names, ", ")
}

func (w *workbook) readStyles(root *xmltree.Node) {
	codes, formats := map[int]string{}, map[int]*numfmt.Format{}
	for n := range root.Child("numFmts").All("numFmt") {
		codes[n.Int("numFmtId", -1)] = n.Attr("formatCode")
	}
	fonts := slices.Collect(root.Child("fonts").All("font"))
	for n := range root.Child("cellXfs").All("xf") {
		id, font := n.Int("numFmtId", 0), n.Int("fontId", -1)
		if formats[id] == nil {
			code, custom := codes[id]
			if !custom {
				code = numfmt.Builtin(id)
			}
			formats[id] = numfmt.Parse(code)
		}
		bold := 0 <= font && font < len(fonts) && isOn(fonts[font].Child("b"))
		w.styles = append(w.styles, cellStyle{formats[id], bold})
	}
	if len(w.styles) == 0 {
		w.styles = []cellStyle{{format: numfmt.Parse("")}}
	}
}

// isOn reads a property such as <b/> or <b val="0"/>.
func isOn(property *xmltree.Node) bool { return property != nil && property.Bool("val", true) }

// richText joins the runs of a string, without their phonetic guides.
func richText(n *xmltree.Node) string {
	text := n.Child("t").Text()
	for run := range n.All("r") {
		text += run.Child("t").Text()
	}
	return unescapeCell(text)
}

// unescapeCell reads the _x000D_ by which a workbook writes characters that XML cannot hold.
func unescapeCell(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	const length = len("_x000D_")
	var out strings.Builder
	for text != "" {
		if len(text) >= length && strings.HasPrefix(text, "_x") && text[length-1] == '_' {
			if code, err := strconv.ParseUint(text[2:length-1], 16, 16); err == nil {
				out.WriteRune(rune(code))
				text = text[length:]
				continue
			}
		}
		out.WriteByte(text[0])
		text = text[1:]
	}
	return out.String()
}

func (w *workbook) writeMarkdown(sheets []sheetEntry) {
	for i, s := range sheets {
		rows, whole := w.readSheet(s)
		w.writer.LastRow = 0
		w.writer.Add("## " + mdtext.Inline(s.name) + "\n\n")
		start := w.writer.Len()
		for _, table := range sheet.Layout(rows) {
			w.writer.Markdown(table)
		}
		if whole {
			w.writer.Add(w.annotations(s.part))
		}
		if !whole || w.writer.Full {
			w.noteStop(s)
			w.out.LastPage = s.number
			if i+1 < len(sheets) {
				w.out.NextPage = sheets[i+1].number
			}
			return
		}
		if w.writer.Len() == start {
			w.writer.Add("(empty)\n\n")
		}
	}
}

func (w *workbook) noteStop(s sheetEntry) {
	w.noteCut("Sheet %v stops after row %d, at the limit of %s.", s, w.writer.LastRow, w.limitMet())
}

func (w *workbook) limitMet() string {
	if w.isLate() {
		return "time"
	}
	return fmt.Sprintf("%s of text or %d MB of a sheet's XML", byteCount(w.in.MaxBytes), maxPartBytes>>20)
}

func byteCount(count int) string {
	if count%(1<<20) == 0 {
		return fmt.Sprintf("%d MB", count>>20)
	}
	return fmt.Sprintf("%d bytes", count)
}

// annotations gives a sheet's comments, and its text boxes and charts.
func (w *workbook) annotations(p *part) string {
	page := w.newPage(p)
	comments := slices.Collect(p.related("comments").tree().Child("commentList").All("comment"))
	for _, comment := range comments {
		page.item(0, 0, escaped("Comment on "+comment.Attr("ref")+": "+richText(comment.Child("text"))))
	}
	if drawing := p.related("drawing"); drawing != nil {
		page.part = drawing
		page.shapes(drawing.tree())
	}
	if text := page.markdown(); text != "" {
		return text + "\n\n"
	}
	return ""
}
