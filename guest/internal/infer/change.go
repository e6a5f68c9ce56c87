package infer

import (
	"slices"
	"strings"

	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/shape"
	"airlock/guest/internal/tree"
)

// changeIn leaves of a write's body what a step put there, and what names the record. The rest is that record's own,
// and must not be copied to another.
func (l *learner) changeIn(e *playbook.Endpoint, c *Sighting, query []pair) *tree.Value {
	sent := withLists(c.Sent)
	isForm := c.Type == "Document"
	inURL := len(e.PathParams()) > 0 || slices.ContainsFunc(query, namesRecord)
	if c.Outcome == "" || !isForm && !editsRecord(e, sent, inURL) {
		return sent
	}
	var formPages []string
	for _, known := range []*playbook.Endpoint{l.found.Lookup(e.Route()), l.Known.Lookup(e.Route())} {
		if known != nil {
			formPages = append(formPages, known.FormPages...)
		}
	}
	var others, typed int
	var prune func(parent *tree.Value) *tree.Value
	prune = func(parent *tree.Value) *tree.Value {
		return parent.Map(func(key string, member *tree.Value) *tree.Value {
			isOwn := func(item *tree.Value) bool { return l.inputIn(item.Scalar()) == nil }
			namesPage := slices.ContainsFunc(formPages, func(page string) bool {
				return strings.Contains(page, "{"+key+"}")
			})
			switch {
			case member.Is(tree.Object):
				member = prune(member)
				if len(member.Keys) == 0 {
					return nil
				}
			case isOwnID(key) || isForm && namesPage:
				if inURL {
					return nil
				}
			case !isForm && !inURL && parent == sent && isSoleID(key, parent):
			case !isForm && (isSelector(key, parent) || namesOperation(e, member.Scalar())):
			case len(member.Elements()) == 0 || slices.ContainsFunc(member.Elements(), isOwn):
				others++
				return nil
			default:
				typed++
			}
			return member
		})
	}
	if !sent.Is(tree.Object) {
		return nil
	}
	change := prune(sent)
	switch {
	case isForm || typed > 0:
		return change
	case others <= 1: // it is the change itself, as in {"done": true}
		return sent.Only(func(key string, _ *tree.Value) bool { return !inURL || !isOwnID(key) })
	}
	return nil
}

func isOwnID(key string) bool { return prose.OneOf(strings.ToLower(key), "id pk uuid") }

// isSoleID recognises a key such as post_ID, where no other could name the record.
func isSoleID(key string, parent *tree.Value) bool {
	isRival := func(other string) bool { return other != key && shape.IsIDName(other) }
	return shape.IsIDName(key) && !slices.ContainsFunc(parent.Keys, isRival)
}

// editsRecord reports whether a script's write saves a record that exists, as against making one or acting on one.
func editsRecord(e *playbook.Endpoint, sent *tree.Value, inURL bool) bool {
	hasID := false
	saves := prose.Mentions(e.Path+" "+e.Operation, "update", "save", "edit", "modify", "write")
	eachLeaf(sent, "", func(path, key string, _, leaf *tree.Value) {
		isCallNumber := path == "id" && e.Operation != ""
		isID := isOwnID(key) || saves && shape.IsIDName(key)
		hasID = hasID || isID && !isCallNumber && leaf.Scalar() != "0" && leaf.Scalar() != ""
	})
	return hasID || inURL && (e.Method != "POST" || saves || strings.HasSuffix(e.Path, "}"))
}

// withLists gathers the values of a form's repeated key, as replay takes them.
func withLists(fields *tree.Value) *tree.Value {
	if !fields.Is(tree.Object) {
		return fields
	}
	gathered := &tree.Value{Kind: tree.Object}
	for key, value := range fields.Members {
		if earlier := gathered.Get(key); earlier != nil {
			value = tree.List(append(slices.Clone(earlier.Elements()), value))
		}
		gathered = gathered.With(key, value)
	}
	return gathered
}
