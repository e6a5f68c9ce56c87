package markdown

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// linkedData is what a page's JSON-LD says of the page itself, and not of its reviews or comments.
type linkedData struct {
	published, body, description string
	authors                      []entity
	// names holds the names of the entities that others refer to by id.
	names map[string]string
}

type entity struct{ id, name string }

// jsonReader reads values until its first error, after which everything seems to have ended.
type jsonReader struct {
	*jsontext.Decoder
	err error
}

// enter steps into an array or object, if one of that kind comes next and is not too deep to matter.
func (in *jsonReader) enter(kind jsontext.Kind) bool {
	const deepest = 6
	if in.err != nil || in.PeekKind() != kind || in.StackDepth() == deepest {
		return false
	}
	_, in.err = in.ReadToken()
	return true
}

// more says whether the open array or object goes on, and otherwise steps out of it.
func (in *jsonReader) more() bool {
	if kind := in.PeekKind(); in.err == nil && (kind == ']' || kind == '}') {
		_, in.err = in.ReadToken()
		return false
	}
	return in.err == nil
}

// value is valid until the next read.
func (in *jsonReader) value() (value jsontext.Value) {
	if in.err == nil {
		value, in.err = in.ReadValue()
	}
	return value
}

// text reads any value, and returns it if it is a string.
func (in *jsonReader) text() string {
	value := in.value()
	if value.Kind() != '"' {
		return ""
	}
	text, _ := jsontext.AppendUnquote(nil, value) // its only error is for bytes that it has replaced
	return string(text)
}

// read takes what it can from a script.
func (d *linkedData) read(script []byte) {
	in := jsontext.NewDecoder(bytes.NewBuffer(script), jsontext.AllowDuplicateNames(true),
		jsontext.AllowInvalidUTF8(true))
	d.readEntities(&jsonReader{Decoder: in}, true)
}

// readEntities reads a name, an object or an array of those. Only those that are main describe the page.
func (d *linkedData) readEntities(in *jsonReader, main bool) (found []entity) {
	const most = 5
	if in.enter('{') {
		return []entity{d.readObject(in, main)}
	}
	if !in.enter('[') {
		return []entity{{name: in.text()}}
	}
	for in.more() {
		found = append(found, d.readEntities(in, main)...)
		found = found[:min(len(found), most)]
	}
	return found
}

func (d *linkedData) readObject(in *jsonReader, main bool) (e entity) {
	for in.more() {
		switch key := string(in.value()); {
		case key == `"@id"`:
			e.id = in.text()
		case key == `"name"`:
			e.name = in.text()
		case !main:
			in.value()
		case key == `"@type"`:
			main = !slices.Contains([]string{"WebSite", "Organization", "Person", "ImageObject", "Comment"}, in.text())
		case key == `"@graph"`, key == `"mainEntity"`:
			d.readEntities(in, true)
		case key == `"author"` && d.authors == nil:
			d.authors = d.readEntities(in, false)
		case key == `"datePublished"`:
			d.published = cmp.Or(d.published, in.text())
		case key == `"articleBody"`, key == `"text"`:
			d.body = cmp.Or(d.body, in.text())
		case key == `"description"`:
			d.description = cmp.Or(d.description, in.text())
		default:
			in.value()
		}
	}
	if e.id != "" && e.name != "" {
		if d.names == nil {
			d.names = map[string]string{}
		}
		d.names[e.id] = e.name
	}
	return e
}

func (d *linkedData) author() string {
	var names []string
	for _, e := range d.authors {
		if name := cmp.Or(e.name, d.names[e.id]); name != "" && !strings.HasPrefix(name, "http") {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}
