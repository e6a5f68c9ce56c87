package office

import (
	"fmt"
	"strings"

	"airlock/guest/internal/mdtext"
	"airlock/guest/modules/office/internal/office/sheet"
)

// workbook holds what the sheets share, in any format.
type workbook struct {
	*document
	sheets   []sheetEntry
	from1904 bool
	writer   sheet.Writer
	// room is how much more text may be read.
	room int
}

type sheetEntry struct {
	number int
	name   string
	hidden bool
	// read fills a worksheet, and returns false if it stopped at a limit.
	read func(*worksheet) bool
}

func (s sheetEntry) String() string { return fmt.Sprintf("%d %q", s.number, s.name) }

func (d *document) newWorkbook() *workbook {
	return &workbook{document: d, writer: sheet.Writer{Limit: d.in.MaxBytes}, room: d.in.MaxBytes}
}

func (w *workbook) addSheet(name string, hidden bool, read func(*worksheet) bool) {
	w.sheets = append(w.sheets, sheetEntry{len(w.sheets) + 1, mdtext.Line(name, 60), hidden, read})
}

// convert reads the sheets that were asked for.
func (w *workbook) convert() error {
	first, last, err := w.choosePages(len(w.sheets), "sheet")
	if err != nil {
		return err
	}
	chosen := w.sheets[first-1 : last]
	if w.in.Values && w.in.Section != "" {
		chosen, err = w.sheetNamed(w.in.Section)
		if err != nil {
			return err
		}
	}
	if len(chosen) > 1 {
		chosen = w.withoutHidden(chosen)
	}
	switch {
	case w.in.Values:
		err = w.giveValues(chosen)
	case w.in.Rows:
		err = w.writeRows(chosen)
	default:
		w.writeMarkdown(chosen)
	}
	w.out.Text = w.writer.String()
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

func (w *workbook) writeMarkdown(sheets []sheetEntry) {
	for i, s := range sheets {
		content, whole := w.readSheet(s)
		w.writer.LastRow = 0
		w.writer.Add("## " + mdtext.Inline(s.name) + "\n\n")
		start := w.writer.Len()
		for _, table := range sheet.Layout(content.rows) {
			w.writer.Markdown(table)
		}
		if whole {
			w.writer.Add(content.remarks())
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
