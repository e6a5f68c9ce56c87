// Package notebook turns a Jupyter notebook into Markdown without its base64: call [Convert].
package notebook

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"airlock/guest/internal/charset"
	"airlock/guest/internal/markdown"
	"airlock/guest/internal/mdtext"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// longestOutput bounds what one output shows, in bytes. A training log may run to megabytes.
const longestOutput = 4000

// file is a notebook of format 4. Earlier ones have no cells here, and are refused.
type file struct {
	Cells    *[]cell
	Metadata struct {
		Title        any
		LanguageInfo struct{ Name string }     `json:"language_info"`
		Kernel       struct{ Language string } `json:"kernelspec"`
	}
}

type cell struct {
	Type    string `json:"cell_type"`
	Source  lines
	Outputs []output
}

type output struct {
	Type          string `json:"output_type"`
	Text          lines
	Data          map[string]lines
	Ename, Evalue string
	Traceback     []string
}

// lines is text that is saved as a string or as a list of them. Other JSON stays as it is written.
type lines string

func (l *lines) UnmarshalJSON(data []byte) error {
	var parts []string
	var whole string
	switch {
	case json.Unmarshal(data, &parts) == nil:
		*l = lines(strings.Join(parts, ""))
	case json.Unmarshal(data, &whole) == nil:
		*l = lines(whole)
	default:
		*l = lines(data)
	}
	return nil
}

type writer struct {
	in     abi.ConvertInput
	blocks []string
	// escapes matches a terminal's control sequences.
	escapes *regexp.Regexp
	omitted bool
}

// Convert gives the Markdown cells as they are, and code and outputs as code blocks. in.MaxBytes must be set.
func Convert(in abi.ConvertInput, data []byte) (*abi.Converted, error) {
	var f file
	if err := json.Unmarshal(charset.Decode(data, charset.Declared{}, false), &f); err != nil {
		return nil, fault.New(fault.UnsupportedType, abi.ReasonDamaged, "this notebook is malformed: %.200v", err).
			Fix(`Format "raw" gives its source.`)
	}
	if f.Cells == nil {
		return nil, fault.New(fault.UnsupportedType, abi.ReasonOtherType, "this is not a Jupyter notebook of format 4").
			Fix(`Format "raw" gives its source.`)
	}
	w := &writer{in: in, escapes: regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)}
	language := cmp.Or(f.Metadata.LanguageInfo.Name, f.Metadata.Kernel.Language)
	language, _, _ = strings.Cut(mdtext.Line(strings.ReplaceAll(language, "`", ""), 30), " ")
	for _, c := range *f.Cells {
		w.cell(c, language)
	}

	text := strings.Join(w.blocks, "\n\n")
	title, _ := f.Metadata.Title.(string)
	if heading, found := strings.CutPrefix(text, "# "); found && title == "" {
		title, _, _ = strings.Cut(heading, "\n")
	}
	out := &abi.Converted{Text: mdtext.Head(text, in.MaxBytes), Title: mdtext.Line(title, 200)}
	if len(out.Text) < len(text) {
		out.Cut = true
		out.Notes = append(out.Notes, fmt.Sprintf("The text stops at the limit of %d bytes.", in.MaxBytes))
	}
	if w.omitted {
		out.Notes = append(out.Notes,
			`Pictures, encoded data and the middle of long outputs are left out where marked; format "raw" has them.`)
	}
	return out, nil
}

func (w *writer) cell(c cell, language string) {
	source := strings.Trim(w.withoutBase64(mdtext.Clean(string(c.Source))), "\n")
	switch {
	case strings.TrimSpace(source) == "":
	case c.Type == "markdown":
		w.blocks = append(w.blocks, withFenceClosed(source))
	case c.Type == "code":
		w.blocks = append(w.blocks, mdtext.Fence(language, source))
	default:
		w.blocks = append(w.blocks, mdtext.Fence("", source))
	}
	var printed strings.Builder
	for i, o := range c.Outputs {
		if o.Type != "stream" {
			w.output(o)
			continue
		}
		// A stream is saved in as many pieces as it was flushed.
		printed.WriteString(string(o.Text))
		if i+1 == len(c.Outputs) || c.Outputs[i+1].Type != "stream" {
			w.printed(printed.String())
			printed.Reset()
		}
	}
}

// withFenceClosed ends a code block that a cell leaves open, as the end of the cell does in Jupyter.
func withFenceClosed(source string) string {
	open := ""
	for line := range strings.Lines(source) {
		line = strings.TrimSpace(line)
		if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
			continue
		}
		rest := strings.TrimLeft(line, line[:1])
		if open == "" && !strings.Contains(rest, "`") {
			open = line[:len(line)-len(rest)]
		} else if rest == "" && strings.HasPrefix(line, open) {
			open = ""
		}
	}
	return strings.TrimSuffix(source+"\n"+open, "\n")
}

func (w *writer) output(o output) {
	if o.Type == "error" {
		w.printed(cmp.Or(strings.Join(o.Traceback, "\n"), o.Ename+": "+o.Evalue))
		return
	}
	var unread []string
	for kind := range o.Data {
		if !strings.HasPrefix(kind, "text/") && kind != "application/json" {
			unread = append(unread, kind)
		}
	}
	text := string(o.Data["text/plain"])
	// Such as <Figure size 640x480> or <IPython.core.display.HTML object>.
	onlyNamed := text == "" ||
		strings.HasPrefix(text, "<") && strings.HasSuffix(text, ">") && !strings.Contains(text, "\n")
	if onlyNamed {
		page := markdown.Convert([]byte(o.Data["text/html"]), markdown.Options{URL: w.in.URL}).Text
		rich := cmp.Or(o.Data["text/markdown"], o.Data["text/latex"], lines(page), o.Data["application/json"])
		if rich != "" {
			text, onlyNamed = string(rich), false
		}
	}
	if len(unread) > 0 {
		w.omitted = true
		w.blocks = append(w.blocks, "(Output left out: "+mdtext.Inline(mdtext.Line(slices.Max(unread), 80))+")")
	}
	if len(unread) == 0 || !onlyNamed {
		w.printed(text)
	}
}

// printed writes text as a terminal would leave it, with the start and the end of what is long.
func (w *writer) printed(text string) {
	var shown strings.Builder
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		line = line[strings.LastIndexByte(line, '\r')+1:] // a progress bar's last state
		if strings.Contains(line, "\x1b") {
			line = w.escapes.ReplaceAllString(line, "")
		}
		shown.WriteString(line + "\n")
	}
	text = w.withoutBase64(shown.String())
	if len(text) > longestOutput {
		w.omitted = true
		head, tail := mdtext.Head(text, longestOutput*3/4), text[len(text)-longestOutput/4:]
		if _, lines, _ := strings.Cut(tail, "\n"); lines != "" {
			tail = lines
		}
		leftOut := len(text) - len(head) - len(tail)
		text = fmt.Sprintf("%s(%d bytes left out)\n%s", head, leftOut, strings.ToValidUTF8(tail, ""))
	}
	if strings.TrimSpace(text) != "" {
		w.blocks = append(w.blocks, mdtext.Fence("output", text))
	}
}

// withoutBase64 drops the data of data: addresses, and long runs that can be nothing else.
func (w *writer) withoutBase64(text string) string {
	const longestWord = 200
	var out strings.Builder
	for text != "" {
		declared := strings.HasSuffix(out.String(), ";base64,")
		length := encodedLength(text, declared)
		run := text[:max(length, 1)]
		text = text[len(run):]
		if length > 0 && declared || length > longestWord && isMixed(run) {
			run, w.omitted = "…", true
		}
		out.WriteString(run)
	}
	return out.String()
}

// isMixed tells base64 from a gene or a long number.
func isMixed(run string) bool {
	return strings.ContainsAny(run, "0123456789") && run != strings.ToLower(run) && run != strings.ToUpper(run)
}

// encodedLength measures the base64 that text starts with. Where it is declared, it may be wrapped in long lines.
func encodedLength(text string, declared bool) int {
	const shortestWrap = 60
	lineStart := 0
	for i := range len(text) {
		c := text[i]
		switch {
		case '0' <= c && c <= '9', 'a' <= c|0x20 && c|0x20 <= 'z', c == '+', c == '/', c == '=':
		case c == '\n' && declared && i-lineStart >= shortestWrap && text[i-1] != '=':
			lineStart = i + 1
		default:
			return i
		}
	}
	return len(text)
}
