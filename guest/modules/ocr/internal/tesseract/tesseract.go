//go:build wasip1

// Package tesseract is the [ocr.Engine] of Tesseract, which is another Wasm module whose functions this one imports.
package tesseract

import (
	"bytes"
	"encoding/binary"
	"image"
	"strconv"
	"strings"

	"airlock/guest/modules/ocr/internal/ocr"
)

// Engine loads each language at its first use. Its zero value is ready.
type Engine struct{ apis [2]uint32 }

func (e *Engine) api(language ocr.Language) uint32 {
	const neuralOnly = 1
	if e.apis[language] != 0 {
		return e.apis[language]
	}
	api := newAPI()
	// The folder's name chooses among the library's files.
	number := copyIn([]byte(strconv.Itoa(int(language))))
	if initAPI(api, number, number, neuralOnly) != 0 {
		panic("a language did not load")
	}
	// Package ocr turns a page upright and a line dark on light, which Tesseract would spend time on trying.
	for _, name := range []string{"tessedit_do_invert", "textord_tabfind_vertical_text"} {
		setVariable(api, copyIn([]byte(name)), copyIn([]byte("0")))
	}
	e.apis[language] = api
	return api
}

// show gives an image to the API of a language.
func (e *Engine) show(language ocr.Language, picture *image.Gray, segmentation int32) (api uint32) {
	const asItIs, dpi = 1, 250
	api = e.api(language)
	pixels, size := copyIn(picture.Pix), picture.Rect.Size()
	defer free(pixels)
	setSegmentation(api, segmentation)
	setImage(api, pixels, int32(size.X), int32(size.Y), 1, int32(picture.Stride), asItIs, 0)
	setResolution(api, dpi)
	return api
}

// Lines implements [ocr.Engine].
func (e *Engine) Lines(page *image.Gray) (lines []image.Rectangle) {
	// Tesseract's search for columns drops cells of tables, so it is asked only for text, wherever that stands.
	const sparseText, lineLevel = 11, 2
	iterator, box := analyseLayout(e.show(ocr.English, page, sparseText)), malloc(16)
	defer free(box)
	for more := iterator != 0; more; more = next(iterator, lineLevel) != 0 {
		if boundingBox(iterator, lineLevel, box, box+4, box+8, box+12) != 0 {
			lines = append(lines, image.Rectangle{loadPoint(box), loadPoint(box + 8)})
		}
	}
	return lines
}

// Read implements [ocr.Engine].
func (e *Engine) Read(line *image.Gray, language ocr.Language) (words []ocr.Word) {
	const rawLine = 13
	const left, top, width, height, confidence, text = 6, 7, 8, 9, 10, 11
	table := recognise(e.show(language, line, rawLine), 0)
	defer free(table)
	for row := range strings.Lines(copyOut(table)) {
		cells := strings.Split(strings.TrimSpace(row), "\t")
		if len(cells) <= text {
			continue // a block or a line
		}
		number := func(column int) int {
			n, _ := strconv.ParseFloat(cells[column], 64)
			return int(n)
		}
		box := image.Rect(0, 0, number(width), number(height)).Add(image.Pt(number(left), number(top)))
		words = append(words, ocr.Word{Text: strings.TrimSpace(cells[text]), Box: box, Confidence: number(confidence)})
	}
	return words
}

func loadPoint(address uint32) image.Point {
	both := load(address)
	return image.Pt(int(int32(both)), int(int32(both>>32)))
}

// copyIn returns the address of a copy of data, with zeros after it.
func copyIn(data []byte) uint32 {
	start := malloc(uint32(len(data)) + 8)
	if start == 0 {
		panic("out of memory")
	}
	for at := 0; at <= len(data); at += 8 {
		var eight [8]byte
		copy(eight[:], data[at:])
		store(start+uint32(at), binary.LittleEndian.Uint64(eight[:]))
	}
	return start
}

// copyOut returns the C string at an address, which may be null.
func copyOut(address uint32) string {
	var text []byte
	for ; address != 0; address += 8 {
		eight := binary.LittleEndian.AppendUint64(nil, load(address))
		part, _, isLast := bytes.Cut(eight, []byte{0})
		text = append(text, part...)
		if isLast {
			break
		}
	}
	return string(text)
}
