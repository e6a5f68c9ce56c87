// Package playbook is the stored knowledge of one site: its format, how it is read and written, and
// how an [Update] is merged into it. Start with [Open].
package playbook

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"airlock/guest/internal/tree"
	"airlock/shared/abi"
	"airlock/shared/effect"
)

// The file's format and its version.
const (
	Format  = "airlock-playbook"
	Version = 1
)

// Playbook is the file. Each Unknown holds the members that a person or a later release added.
type Playbook struct {
	Format    string      `json:"format"`
	Version   int         `json:"version"`
	Site      string      `json:"site"`
	UpdatedAt string      `json:"updatedAt"`
	Notes     *tree.Value `json:"notes,omitzero"`
	// Tokens copies the host's record for the reader. Replay never consults it.
	Tokens    []Token        `json:"tokens,omitempty"`
	Endpoints []*Endpoint    `json:"endpoints"`
	Controls  []Control      `json:"controls,omitempty"`
	Flows     []Flow         `json:"flows,omitempty"`
	Unknown   jsontext.Value `json:",embed"`
}

// Token says where a token is sent and where its value lives.
type Token struct {
	abi.Token `json:",embed"`
	Unknown   jsontext.Value `json:",embed"`
}

// Where an endpoint was learned.
const (
	FromRequest = "request"
	FromForm    = "form"
	FromLink    = "link"
	FromPage    = "page"
)

// Endpoint is one call of the site's API.
type Endpoint struct {
	ID        string   `json:"id"`
	Method    string   `json:"method"`
	Origin    string   `json:"origin"`
	Path      string   `json:"path"`
	Operation string   `json:"operation,omitempty"`
	Query     []string `json:"query"`
	// Auth is none, cookie, token or cookie+token.
	Auth string `json:"auth"`
	// Effect is read or write. It can make a GET a write, and never a write a read.
	Effect string `json:"effect,omitempty"`
	// ActsWith lists the query keys with which a GET has been a write, each set joined by "&".
	ActsWith []string `json:"actsWith,omitempty"`
	Source   string   `json:"source,omitempty"`
	// Trigger is the interact step that first caused the call.
	Trigger  string            `json:"trigger,omitempty"`
	Notes    *tree.Value       `json:"notes,omitzero"`
	Params   []Param           `json:"params,omitempty"`
	Headers  map[string]string `json:"headers,omitempty"`
	Tokens   []abi.TokenUse    `json:"tokens,omitempty"`
	Body     *Body             `json:"body,omitzero"`
	Response *Response         `json:"response,omitzero"`
	Paging   *Paging           `json:"paging,omitzero"`
	// FormPages are the pages on which the endpoint's form was seen, such as /issues/{id}/edit. A {name} is one of
	// the endpoint's parameters, or else {page}, {page2} and so on.
	FormPages []string `json:"formPages,omitempty"`
	// Unanswered marks a call that was still waiting when its pass ended, as a long poll is.
	Unanswered bool   `json:"unanswered,omitzero"`
	LastSeen   string `json:"lastSeen,omitempty"`
	LastWorked string `json:"lastWorked,omitempty"`
	// Stale says why the endpoint is thought to be gone, and Changes how its answer differs from Response.
	Stale   string         `json:"stale,omitempty"`
	Changes []string       `json:"changes,omitempty"`
	Unknown jsontext.Value `json:",embed"`
}

// Where a parameter goes.
const (
	InPath  = "path"
	InQuery = "query"
	InForm  = "form"
	InBody  = "body"
)

// TypeFlag is the type of a query key that is sent without "=".
const TypeFlag = "flag"

// Param is a path parameter, a query key, a form field, or a body field of which more is known than its type.
// In a body, Name is a path such as note.title.
type Param struct {
	Name     string `json:"name"`
	In       string `json:"in"`
	Type     string `json:"type,omitempty"`
	Required bool   `json:"required,omitzero"`
	// Label is what the page calls the field. Typed says that the parameter carried what a step typed or chose.
	Label string `json:"label,omitempty"`
	Typed bool   `json:"typed,omitzero"`
	// Default is sent where the caller gives nothing. A list repeats the key.
	Default *tree.Value `json:"default,omitzero"`
	Options []string    `json:"options,omitempty"`
	// OptionLabels gives the text that the page shows for an option, where that differs from its value.
	OptionLabels map[string]string `json:"optionLabels,omitempty"`
	Notes        *tree.Value       `json:"notes,omitzero"`
	Unknown      jsontext.Value    `json:",embed"`
}

// The kinds of request body.
const (
	BodyJSON      = "json"
	BodyGraphQL   = "graphql"
	BodyForm      = "form"
	BodyMultipart = "multipart"
	BodyText      = "text"
)

// Body describes a request's body. For GraphQL, Default and Shape are those of the variables.
type Body struct {
	Kind     string `json:"kind"`
	Document string `json:"document,omitempty"`
	// Default is what the caller's body is laid over.
	Default *tree.Value    `json:"default,omitzero"`
	Shape   jsontext.Value `json:"shape,omitzero"`
	Unknown jsontext.Value `json:",embed"`
}

// The media types of forms.
const (
	FormType      = "application/x-www-form-urlencoded"
	MultipartType = "multipart/form-data"
)

// PageHeaders are those with which a browser asks for a page.
func PageHeaders() map[string]string {
	return map[string]string{"accept": "text/html,application/xhtml+xml,*/*;q=0.8"}
}

// Is reports whether there is a body, and of that kind.
func (b *Body) Is(kind string) bool { return b != nil && b.Kind == kind }

// IsForm reports whether the body is a form's fields, in either encoding.
func (b *Body) IsForm() bool { return b.Is(BodyForm) || b.Is(BodyMultipart) }

// MediaType is the usual one for the body's kind.
func (b *Body) MediaType() string {
	types := map[string]string{BodyForm: FormType, BodyMultipart: MultipartType, BodyText: "text/plain"}
	return cmp.Or(types[b.Kind], "application/json")
}

// Response describes a successful answer. Shapes stay unparsed until a call needs one.
type Response struct {
	ContentType string         `json:"contentType,omitempty"`
	Shape       jsontext.Value `json:"shape,omitzero"`
	Unknown     jsontext.Value `json:",embed"`
}

// The kinds of paging.
const (
	ByPage   = "page"
	ByOffset = "offset"
	ByCursor = "cursor"
	ByLink   = "link"
)

// Paging says how to get a list's next page. Items, Next, More and Total are paths into the answer.
type Paging struct {
	Kind string `json:"kind"`
	// In is query or body; in a body, Param is a path.
	In    string `json:"in,omitempty"`
	Param string `json:"param,omitempty"`
	Items string `json:"items,omitempty"`
	// Next leads to the cursor or the link. A link with no Next is in the Link header.
	Next    string         `json:"next,omitempty"`
	More    string         `json:"more,omitempty"`
	Total   string         `json:"total,omitempty"`
	Unknown jsontext.Value `json:",embed"`
}

// Control is something on a page that an interact step can work.
type Control struct {
	Page     string `json:"page,omitempty"`
	Role     string `json:"role"`
	Name     string `json:"name"`
	Selector string `json:"selector"`
	// Disabled says that it could not be used when it was first seen.
	Disabled bool           `json:"disabled,omitzero"`
	Unknown  jsontext.Value `json:",embed"`
}

// Flow is a saved flow. Its steps are checked when it runs.
type Flow struct {
	Name    string         `json:"name"`
	Purpose string         `json:"purpose,omitempty"`
	Steps   jsontext.Value `json:"steps,omitzero"`
	// LastWorked is when these steps last ran to their end.
	LastWorked string         `json:"lastWorked,omitempty"`
	Unknown    jsontext.Value `json:",embed"`
}

// Route is the endpoint's method, origin, path and operation.
func (e *Endpoint) Route() effect.ID {
	return effect.ID{Method: e.Method, Origin: e.Origin, Path: e.Path, Operation: e.Operation}
}

// IsGet reports whether the method is GET or HEAD, which have no body.
func (e *Endpoint) IsGet() bool { return e.Method == "GET" || e.Method == "HEAD" }

// Acts reports whether a GET with these query keys is known to be a write.
func (e *Endpoint) Acts(keys []string) bool {
	return e.IsGet() && (e.Effect == "write" || e.actsWith(keys))
}

func (e *Endpoint) actsWith(keys []string) bool {
	lacks := func(key string) bool { return !slices.Contains(keys, key) }
	return slices.ContainsFunc(e.ActsWith, func(set string) bool {
		return !slices.ContainsFunc(strings.Split(set, "&"), lacks)
	})
}

// Envelope returns the JSON that names another operation in the way that e names its own, or nil if it has none.
func (e *Endpoint) Envelope(operation string) *tree.Value {
	if !e.Body.Is(BodyJSON) || e.Operation == "" {
		return nil
	}
	own := e.Body.Default
	for key, member := range own.Members {
		if member.Scalar() != e.Operation {
			continue
		}
		envelope, version := new(tree.Value).With(key, tree.Text(operation)), own.Get("jsonrpc")
		if version != nil {
			envelope = envelope.With("jsonrpc", version)
		}
		if version != nil || key == "method" && own.Get("params").Is(tree.Array) && own.Get("id") != nil {
			envelope = envelope.With("id", tree.Int(1))
		}
		return envelope
	}
	return nil
}

// Param returns the parameter of that name and place, or nil.
func (e *Endpoint) Param(in, name string) *Param {
	if at := slices.IndexFunc(e.Params, func(p Param) bool { return p.In == in && p.Name == name }); at >= 0 {
		return &e.Params[at]
	}
	return nil
}

// EnsureParam is Param, but adds one of the given type where there is none.
func (e *Endpoint) EnsureParam(in, name, paramType string) *Param {
	if e.Param(in, name) == nil {
		e.Params = append(e.Params, Param{Name: name, In: in, Type: paramType})
	}
	return e.Param(in, name)
}

// PathParams names the parameters in the path, in order.
func (e *Endpoint) PathParams() (names []string) {
	FillPath(e.Path, func(name string) string {
		names = append(names, name)
		return ""
	})
	return names
}

// FillPath replaces each {parameter} of a path.
func FillPath(path string, value func(name string) string) string {
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(path, "{")
		name, after, found := strings.Cut(rest, "}")
		if !found {
			return out.String() + path
		}
		out.WriteString(before + value(name))
		path = after
	}
}

// Lines returns notes as text. A person may have written one string, or a list.
func Lines(notes *tree.Value) (lines []string) {
	for _, note := range notes.Elements() {
		lines = append(lines, note.Plain())
	}
	return lines
}
