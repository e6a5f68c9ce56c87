package abi

// The separate modules. Each is a plain WASI reactor with no host function, file or network.
const (
	ModuleOffice = "office" // ConvertInput, Converted
	ModulePDF    = "pdf"    // ModuleInput, ModuleOutput
	ModuleOCR    = "ocr"    // ModuleInput, ModuleOutput
)

// The libraries. A module may import one, under its name.
const (
	ModulePDFium    = "pdfium"    // Chrome's PDF engine, for ModulePDF
	ModuleTesseract = "tesseract" // the OCR engine with its languages, for ModuleOCR
)

// ExportServe is a module's one export: serve(requestBytes, attachmentBytes).
// It reads a request and then an attachment from standard input, and writes one [Reply] to standard output.
const ExportServe = "serve"

// ConvertInput asks a converter for the text of a document, whose bytes are the attachment.
type ConvertInput struct {
	// Type is the name of a [DocumentType].
	Type string `msgpack:"type"`
	// URL is where the document came from. Relative links are resolved against it.
	URL string `msgpack:"url,omitempty"`
	// Charset is the label that the server or the caller gave a text type.
	Charset string `msgpack:"charset,omitempty"`
	// FirstPage and LastPage choose pages, slides or sheets, from 1. Zero means the first, and the last.
	FirstPage int `msgpack:"firstPage,omitempty"`
	LastPage  int `msgpack:"lastPage,omitempty"`
	// FillChars, if set, lets a PDF stop after the page that brings its text to this many characters.
	FillChars int `msgpack:"fillChars,omitempty"`
	// Section, if a PDF has a bookmark of this title, starts at its page.
	Section string `msgpack:"section,omitempty"`
	// OutlineOnly lets a PDF that has bookmarks give no text.
	OutlineOnly bool `msgpack:"outlineOnly,omitempty"`
	// SoftLimitMs is the time by which a PDF or a sheet ends with the pages or rows that it has, and says so.
	SoftLimitMs int `msgpack:"softLimitMs,omitempty"`
	// MaxBytes bounds the text. Zero means [MaxConvertedBytes], which is also the most.
	MaxBytes int `msgpack:"maxBytes,omitempty"`
	// Plain leaves out the addresses of links.
	Plain bool `msgpack:"plain,omitempty"`
	// Rows asks for one sheet's main table as CSV, header first, in place of Markdown.
	Rows bool `msgpack:"rows,omitempty"`
	// Values, with Rows, asks for Converted.Sheet in place of Text: all rows or an error, with numbers and dates as
	// they are stored. Where several sheets have rows, Section must name one, or FirstPage and LastPage number it.
	Values bool `msgpack:"values,omitempty"`
}

// MaxConvertedBytes is the most text that one conversion gives.
const MaxConvertedBytes = 8 << 20

// Converted is a document's text.
type Converted struct {
	// Text is Markdown, or CSV if Rows was asked for.
	Text      string `msgpack:"text" mask:"long"`
	Title     string `msgpack:"title,omitempty"`
	Author    string `msgpack:"author,omitempty"`
	Published string `msgpack:"published,omitempty"`
	// Outline holds the bookmarks of a whole PDF. Without it, the headings in Text are the outline.
	Outline []Bookmark `msgpack:"outline,omitempty"`
	// Text holds the pages, slides or sheets from FirstPage to LastPage, of TotalPages. All are zero for other types.
	FirstPage  int `msgpack:"firstPage,omitempty"`
	LastPage   int `msgpack:"lastPage,omitempty"`
	TotalPages int `msgpack:"totalPages,omitempty"`
	// NextPage is the first page that was asked for and is not in Text, or zero.
	NextPage int `msgpack:"nextPage,omitempty"`
	// Cut says that Text stops at a limit, inside a page or a document without pages. Notes says where.
	Cut bool `msgpack:"cut,omitempty"`
	// Notes are sentences for the model, on what Text lacks.
	Notes []string `msgpack:"notes,omitempty"`
	// Omitted names the parts that Text cannot give, such as pictures.
	Omitted []Omission `msgpack:"omitted,omitempty"`
	// Sheet answers Values.
	Sheet *Sheet `msgpack:"sheet,omitempty"`
	// OCR lists the pages whose text was recognised from a picture.
	OCR []int `msgpack:"ocr,omitempty"`
}

// ModuleInput is a [ConvertInput] with what only the host may add.
type ModuleInput struct {
	ConvertInput
	// Picture asks for the first of the pages as a picture, and for no OCR.
	Picture bool `msgpack:"picture,omitempty"`
	// CanRecognise lets ModulePDF answer with a Scan.
	CanRecognise bool `msgpack:"canRecognise,omitempty"`
	// Scan, for ModuleOCR, takes the place of the attachment.
	Scan *Pixels `msgpack:"scan,omitempty"`
	// Recognised is ModuleOCR's answer to the last Scan. With it, ModulePDF goes on where it stopped.
	Recognised *Converted `msgpack:"recognised,omitempty"`
}

// ModuleOutput is a [Converted] with the pixels that only the host sees.
type ModuleOutput struct {
	Converted
	// Picture has three bytes to a pixel: red, green and blue.
	Picture *Pixels `msgpack:"picture,omitempty"`
	// Scan, in place of all else, is a page for ModuleOCR to read. It has one byte to a pixel.
	Scan *Pixels `msgpack:"scan,omitempty"`
}

// Pixels is a page or an image, row by row from the top left.
type Pixels struct {
	Page   int    `msgpack:"page"`
	Width  int    `msgpack:"width"`
	Height int    `msgpack:"height"`
	Data   []byte `msgpack:"data"`
}

// The most pixels. A picture's bounds keep its PNG file within what models take: 3.5 MiB, and 2,000 pixels a side.
const (
	MaxPicturePixels = 1_150_000
	MaxPictureSide   = 2000
	MaxScanPixels    = 9_000_000
	MaxScanSide      = 20_000
)

// Omission is a part of a page or a document that a result leaves out.
type Omission struct {
	Label string `msgpack:"label"`
	// Chars is the length of its text, or zero if it has none.
	Chars int `msgpack:"chars,omitempty"`
}

// Bookmark is an entry of a document's own outline.
type Bookmark struct {
	// Level is 1 at the top.
	Level int    `msgpack:"level"`
	Title string `msgpack:"title"`
	// Page is where it leads, from 1, or zero.
	Page int `msgpack:"page,omitempty"`
}

// The reasons of a converter's errors.
const (
	ReasonDamaged   = "document-damaged"
	ReasonPassword  = "document-password"
	ReasonScan      = "document-scan"
	ReasonLegacy    = "document-legacy"
	ReasonOtherType = "document-other-type" // the bytes are not of the type that was asked for
	ReasonTooLarge  = "document-too-large"
	ReasonNoPage    = "document-no-page"
)
