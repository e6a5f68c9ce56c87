package flow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"airlock/guest/internal/prose"
	"airlock/guest/internal/redact"
	"airlock/guest/internal/replay"
	"airlock/guest/internal/tree"
)

// keyedJob is a job of the last step, with the key by which the journal knows its record.
type keyedJob struct {
	job
	key string
}

// keyed gives each job its key, and each key one job: a list that shifts while it is paged has a record twice.
func (r *stepRun) keyed(jobs []job) (unique []keyedJob, repeated []string) {
	keys, variants := make([]string, len(jobs)), make([]string, len(jobs))
	first, clashes := map[string]string{}, map[string]bool{}
	for i, j := range jobs {
		keys[i], variants[i] = r.keyOf(j)
		first[keys[i]] = cmp.Or(first[keys[i]], variants[i])
		clashes[keys[i]] = clashes[keys[i]] || first[keys[i]] != variants[i]
	}
	seen := map[string]bool{}
	for i, key := range keys {
		if clashes[key] {
			key += " #" + variants[i]
		}
		key = replay.Key(key)
		if seen[key] {
			if r.rowOf[jobs[i].item].Number > 0 {
				key = r.describeJob(jobs[i])
			}
			repeated = append(repeated, key)
			continue
		}
		seen[key], unique = true, append(unique, keyedJob{jobs[i], key})
	}
	return unique, repeated
}

// keyOf names a job's record so that another run of the flow names it alike: by its address and its id, or for want of
// an id by a digest of the values. variant tells apart the jobs that share a key and are still not the same write.
func (r *stepRun) keyOf(j job) (key, variant string) {
	if r.Page != nil {
		variant = replay.Digest(strings.Join(j.values, "\x00"))
		return cmp.Or(idOf(j.item), "#"+variant), variant
	}
	varies := func(templates ...*tree.Value) bool { return strings.Contains(textOf(templates...), "{{") }
	id, place := idOf(j.item), j.call.Place()
	hasOwnPlace := varies(r.Params, tree.Text(r.URL), tree.Text(r.Form))
	switch {
	case id == "" && varies(r.Query, r.Body, r.Files):
		key = place + " #" + replay.Digest(textOf(redact.Value(j.args.Query), redact.Value(j.args.Body), j.args.Files))
	case id == "" || hasOwnPlace && slices.Contains(strings.FieldsFunc(place, isURLMark), id):
		key = place
	case hasOwnPlace:
		key = place + " " + id
	default:
		key = id
	}
	// The caller's own rows may well name one record twice, each time with other values.
	if id == "" || strings.HasPrefix(r.ForEach, "args.") || r.rowOf[j.item].Number > 0 {
		variant = replay.Digest(j.call.Request.URL + j.args.Form + textOf(j.args.Body, j.args.Edit, j.args.Files))
	}
	return key, variant
}

func textOf(values ...*tree.Value) (text string) {
	for _, value := range values {
		text += value.String() + " "
	}
	return text
}

func isURLMark(r rune) bool { return strings.ContainsRune("/?=&", r) }

func idOf(item *tree.Value) string {
	if item.IsScalar() {
		return item.Text
	}
	return firstOf(item, "id", "uuid", "pk")
}

// describeJob names a job in a list of what was done.
func (r *stepRun) describeJob(j job) string {
	const longest = 60
	name := prose.Line(redact.Text(strings.Join(j.values, ", ")), longest)
	if j.call != nil {
		name = j.call.String()
	}
	if number := r.rowOf[j.item].Number; number > 0 {
		return fmt.Sprintf("row %d (%s)", number, name)
	}
	return cmp.Or(name, r.URL)
}

// nameOf is what a person would know an item by.
func nameOf(item *tree.Value) string {
	const longest = 80
	return prose.Line(firstOf(item, "name", "title", "subject", "label", "summary"), longest)
}

func firstOf(item *tree.Value, names ...string) string {
	for _, name := range names {
		for key, member := range item.Members {
			if strings.EqualFold(strings.TrimPrefix(key, "_"), name) && member.Scalar() != "" {
				return member.Text
			}
		}
	}
	return ""
}
