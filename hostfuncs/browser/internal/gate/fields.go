package gate

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"airlock/shared/effect"
)

// The media types of forms.
const (
	FormType      = "application/x-www-form-urlencoded"
	MultipartType = "multipart/form-data"
)

// A body with more fields, or with longer names in all, is shown as one text.
const (
	maxFields    = 20_000
	maxNameBytes = 1 << 20
)

// A compressed body that grows beyond maxInflated is not read. Nor is JSON inside more than maxNesting strings.
const (
	maxInflated = 4 << 20
	maxNesting  = 3
)

// Request is a request with its body read. A multipart form's text fields are in Body, URL-encoded.
type Request struct {
	effect.Request
	// Files has the field and the file's name of each file in a multipart form.
	Files []Field
	// FileTexts has the content of those that are text.
	FileTexts []Field
	// Binary says that the body is not text, or is too long to be read.
	Binary bool
	// Bytes is such a body, where it is known whole.
	Bytes []byte
}

// Field is a decoded name and value.
type Field struct{ Name, Value string }

// SetBody takes the body that a page sent. whole says that no part is missing, as the bytes of a file are.
func (r *Request) SetBody(body []byte, whole bool) {
	if inflated, coding := inflate(body, r.Headers["content-encoding"]); whole && coding != "" && r.Headers != nil {
		// The header stays, or is added, since a server that ignores it reads other fields than these.
		body, r.Headers["content-encoding"] = inflated, coding
	}
	if r.MediaType() == MultipartType && r.readMultipart(body) && (whole || len(r.Files) > 0) {
		r.Headers["content-type"] = MultipartType
		return
	}
	r.Body, r.Files, r.FileTexts, r.Binary = "", nil, nil, !whole || !utf8.Valid(body)
	if !r.Binary {
		r.Body = string(body)
	} else if whole {
		r.Bytes = body
	}
}

// inflate decompresses a body that declares itself deflated or starts as gzip does. coding is empty for any other.
func inflate(body []byte, declared string) (inflated []byte, coding string) {
	var reader io.Reader
	var err error
	switch {
	case bytes.HasPrefix(body, []byte("\x1f\x8b")):
		coding = "gzip"
		reader, err = gzip.NewReader(bytes.NewReader(body))
	case strings.EqualFold(declared, "deflate"):
		coding = "deflate"
		reader, err = zlib.NewReader(bytes.NewReader(body))
	default:
		return nil, ""
	}
	if err == nil {
		inflated, err = io.ReadAll(io.LimitReader(reader, maxInflated+1))
	}
	if err != nil || len(inflated) > maxInflated || !utf8.Valid(inflated) {
		return nil, ""
	}
	return inflated, coding
}

func (r *Request) readMultipart(body []byte) (ok bool) {
	_, parameters, _ := mime.ParseMediaType(r.Headers["content-type"])
	reader := multipart.NewReader(bytes.NewReader(body), parameters["boundary"])
	var fields []Field
	for range maxFields {
		part, err := reader.NextRawPart()
		if err == io.EOF { // a body that was cut short gives a wrapped one
			r.Body = Encode(fields)
			return true
		}
		if err != nil {
			break
		}
		value, _ := io.ReadAll(part) // a broken part fails the next
		field, isText := Field{part.FormName(), string(value)}, len(value) > 0 && utf8.Valid(value)
		// "blob" is the browser's name for data that a script has made.
		if part.FileName() == "" || part.FileName() == "blob" && isText {
			fields = append(fields, field)
			continue
		}
		r.Files = append(r.Files, Field{part.FormName(), part.FileName()})
		if isText {
			r.FileTexts = append(r.FileTexts, field)
		}
	}
	return false
}

// IsForm reports whether Body holds URL-encoded fields.
func (r Request) IsForm() bool {
	return r.MediaType() == FormType || r.Headers["content-type"] == MultipartType
}

// Encode writes fields URL-encoded, in their order.
func Encode(fields []Field) string {
	pairs := make([]string, len(fields))
	for i, f := range fields {
		pairs[i] = url.QueryEscape(f.Name) + "=" + url.QueryEscape(f.Value)
	}
	return strings.Join(pairs, "&")
}

// Decode reads URL-encoded fields, in their order. What is malformed stays as it is, so nothing is lost.
func Decode(encoded string) (fields []Field) {
	unescape := func(text string) string {
		if decoded, err := url.QueryUnescape(text); err == nil {
			return decoded
		}
		return text
	}
	for _, pair := range strings.SplitN(encoded, "&", maxFields) {
		if name, value, _ := strings.Cut(pair, "="); pair != "" {
			fields = append(fields, Field{unescape(name), unescape(value)})
		}
	}
	return fields
}

// QueryFields returns the fields of the URL.
func (r Request) QueryFields() []Field { return Decode(r.URL.Query) }

// BodyFields returns a form's fields, each value of JSON under its path, or else the whole body as one.
func (r Request) BodyFields() []Field {
	if fields, ok := JSONFields(r.Body); ok {
		return fields
	}
	if r.IsForm() || r.Body == "" {
		return Decode(r.Body)
	}
	return []Field{{"body", r.Body}}
}

// Unnest replaces each field that holds JSON by that JSON's values. It never returns nil.
func Unnest(fields []Field) []Field {
	for range maxNesting {
		opened := []Field{}
		for _, f := range fields {
			text := f.Value
			if len(text) > 1 && text[0] == '"' && text[len(text)-1] == '"' {
				text = text[1 : len(text)-1]
			}
			inner, ok := JSONFields(text)
			if !ok || len(text) <= len("{}") || (len(f.Name)+1)*len(inner) > maxNameBytes/maxNesting ||
				len(opened) > maxFields {
				opened = append(opened, f)
				continue
			}
			for _, value := range inner {
				opened = append(opened, Field{f.Name + "›" + value.Name, value.Value})
			}
		}
		fields = opened
	}
	return fields
}

// JSONFields lists each value under its path. A string keeps its quotes only where it could be taken for another value.
func JSONFields(body string) (fields []Field, ok bool) {
	if start := strings.TrimSpace(body); !strings.HasPrefix(start, "{") && !strings.HasPrefix(start, "[") {
		return nil, false
	}
	decoder := jsontext.NewDecoder(strings.NewReader(body), jsontext.AllowDuplicateNames(true))
	previous, nameBytes := jsontext.Kind(0), 0
	for len(fields) < maxFields && nameBytes < maxNameBytes {
		token, err := decoder.ReadToken()
		if err != nil {
			return fields, errors.Is(err, io.EOF)
		}
		kind, value := token.Kind(), token.String()
		container, read := decoder.StackIndex(decoder.StackDepth())
		isEmpty := kind == '}' && previous == '{' || kind == ']' && previous == '['
		isName := container == '{' && read%2 == 1
		previous = kind
		switch {
		case isEmpty:
			value = map[jsontext.Kind]string{'}': "{}", ']': "[]"}[kind]
		case isName || strings.ContainsRune("{}[]", rune(kind)):
			continue
		case kind == '"' && jsontext.Value(value).IsValid():
			value = `"` + value + `"`
		}
		name := strings.ReplaceAll(strings.TrimPrefix(string(decoder.StackPointer()), "/"), "/", ".")
		fields, nameBytes = append(fields, Field{name, value}), nameBytes+len(name)
	}
	return nil, false
}
