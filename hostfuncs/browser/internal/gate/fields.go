package gate

import (
	"bytes"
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
	maxFields    = 2000
	maxNameBytes = 256 << 10
)

// Request is a request with its body read. A multipart form's text fields are in Body, URL-encoded.
type Request struct {
	effect.Request
	// Files has the field and the file's name of each file in a multipart form.
	Files []Field
	// Binary says that the body is not text, or is too long to be read.
	Binary bool
	// Bytes is such a body, where it is known whole.
	Bytes []byte
}

// Field is a decoded name and value.
type Field struct{ Name, Value string }

// SetBody takes the body that a page sent. whole says that no part is missing, as the bytes of a file are.
func (r *Request) SetBody(body []byte, whole bool) {
	if r.MediaType() == MultipartType && r.readMultipart(body) && (whole || len(r.Files) > 0) {
		r.Headers["content-type"] = MultipartType
		return
	}
	r.Body, r.Files, r.Binary = "", nil, !whole || !utf8.Valid(body)
	if !r.Binary {
		r.Body = string(body)
	} else if whole {
		r.Bytes = body
	}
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
		if part.FileName() != "" {
			r.Files = append(r.Files, Field{part.FormName(), part.FileName()})
			continue
		}
		value, _ := io.ReadAll(part) // a broken part fails the next
		fields = append(fields, Field{part.FormName(), string(value)})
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
	if fields, ok := jsonFields(r.Body); ok {
		return fields
	}
	if r.IsForm() || r.Body == "" {
		return Decode(r.Body)
	}
	return []Field{{"body", r.Body}}
}

// jsonFields leaves a string in its quotes only where it could be taken for another value.
func jsonFields(body string) (fields []Field, ok bool) {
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
