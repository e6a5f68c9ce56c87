package infer

import (
	"slices"
	"strings"

	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/redact"
	"airlock/guest/internal/shape"
	"airlock/guest/internal/tree"
	"airlock/shared/effect"
	"airlock/shared/secret"
)

// selectorNames are the members that say what a member named value is for: {"key": "note.content", "value": "…"}.
const selectorNames = "key field property attribute column setting path op name"

// A splitter divides the values of a write into the app's constants, which replay sends again, and the rest, which
// the caller must give. A wrong constant would copy one record's value into another, so a doubtful value is none.
type splitter struct {
	*learner
	// changesRecord says that the request names a record that exists. Its other values may then be that record's.
	changesRecord bool
	// soleValue says that there is one value beside such names. It is then the change itself, as in {"done": true}.
	soleValue bool
}

func (l *learner) newSplitter(e *playbook.Endpoint, c *Sighting, query []pair, body *tree.Value) splitter {
	w := splitter{learner: l}
	// A typed name makes a new record, unless it was typed to look one up.
	read := effect.ID{Method: "GET", Origin: e.Origin, Path: e.Path}
	isRead := l.found.Lookup(read) != nil || l.Known.Lookup(read) != nil
	isNew := c.Status == 201 || c.Method == "PUT" && !isRead
	w.changesRecord = slices.ContainsFunc(query, namesRecord) ||
		slices.ContainsFunc(e.Params, func(p playbook.Param) bool {
			return p.In == playbook.InPath && (!p.Typed || !isNew)
		})
	values := 0
	eachLeaf(body, "", func(_, key string, parent, leaf *tree.Value) {
		switch {
		case l.inputIn(leaf.Scalar()) == nil && picksRecord(key, parent, leaf):
			w.changesRecord = true
		case !namesOperation(e, leaf.Scalar()):
			values++
		}
	})
	w.soleValue = values == 1
	return w
}

// eachLeaf visits the members of an object, and of the objects inside it. A list is one leaf.
func eachLeaf(parent *tree.Value, path string, visit func(path, key string, parent, leaf *tree.Value)) {
	for key, member := range parent.Members {
		if member.Is(tree.Object) && len(member.Keys) > 0 {
			eachLeaf(member, tree.Join(path, key), visit)
		} else {
			visit(tree.Join(path, key), key, parent, member)
		}
	}
}

func isSelector(key string, parent *tree.Value) bool {
	return prose.OneOf(key, selectorNames) && parent.Get("value") != nil
}

func picksRecord(key string, parent, leaf *tree.Value) bool {
	for _, value := range leaf.Elements() {
		text := value.Scalar()
		isName := prose.OneOf(prose.Fold(key), nameFields) && !isSelector(key, parent)
		// A number is an id only by its name, since amounts are numbers too.
		looksIt := shape.IsID(text) && !prose.OneOf(shape.TypeOfText(text), "integer number date date-time")
		if text != "" && text != "0" && (shape.IsIDName(key) || isName || looksIt) {
			return true
		}
	}
	return false
}

func (w splitter) isConstant(key string, parent, leaf *tree.Value) bool {
	text := leaf.Scalar()
	isPrivate := redact.Pair(key, text) || secret.Opaque(text) || len(text) > maxDefault || w.inputIn(text) != nil
	// A list is a selection, and a time or a long number belongs to its moment or its record.
	isOneOff := len(leaf.Items) > 0 || shape.IsID(text) && len(text) > 3 ||
		strings.HasPrefix(shape.TypeOfText(text), "date")
	switch {
	case isPrivate && text != "" || isOneOff || picksRecord(key, parent, leaf):
		return false
	case !w.changesRecord || isSelector(key, parent):
		return true
	}
	return w.soleValue && !leaf.Is(tree.Number) && !prose.IsDigits(text) && !strings.Contains(text, " ")
}

// describeJSON returns the constants of a body, and makes each other member a parameter.
func (w splitter) describeJSON(e *playbook.Endpoint, body, envelope *tree.Value) (constants *tree.Value) {
	constants = envelope
	eachLeaf(body, "", func(name, key string, parent, leaf *tree.Value) {
		path, err := tree.ParsePath(name)
		switch {
		case err != nil || path.Find(envelope) != nil || redact.Pair("", name):
		case w.isConstant(key, parent, leaf):
			constants = path.Set(constants, leaf)
		case slices.ContainsFunc(strings.Split(name, "."), shape.IsID): // a key that is data
		case len(e.Params) < maxBodyParams && !strings.Contains(leaf.Scalar(), secret.Mask):
			// GraphQL tells a missing field from an empty one, and its schema refuses a call that lacks too much.
			isRequired := e.Body.Kind != playbook.BodyGraphQL || picksRecord(key, parent, leaf)
			param := e.EnsureParam(playbook.InBody, name, shape.TypeOf(leaf))
			param.Required = isRequired
			eachText(leaf, func(text string) { w.markTyped(param, text) })
		}
	})
	return constants
}

func eachText(v *tree.Value, visit func(string)) {
	visit(v.Scalar())
	for _, item := range v.Items {
		eachText(item, visit)
	}
}

// describeForm is describeJSON for the fields that a script posts.
func (w splitter) describeForm(e *playbook.Endpoint, fields []pair) {
	all := object(fields)
	isConstant := func(p pair) bool { return p.key == "_method" || w.isConstant(p.key, all, tree.Text(p.value)) }
	w.addParams(e, playbook.InForm, fields, isConstant)
	for _, p := range fields {
		if param := e.Param(playbook.InForm, p.key); param != nil && !strings.Contains(p.value, secret.Mask) {
			param.Required = param.Default == nil
		}
	}
}

func (l *learner) markTyped(param *playbook.Param, value string) {
	if input := l.inputIn(value); input != nil {
		param.Typed = true
		param.Label = prose.Line(redact.Text(input.Label), maxLabel)
	}
}
