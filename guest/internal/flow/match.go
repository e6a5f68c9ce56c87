package flow

import (
	"regexp"

	"airlock/guest/internal/tree"
)

const maxPatternBytes = 500

func (s *step) compileMatch() error {
	const fix = `Write {"Owner": "by (\\w+)"}: a field, and a regular expression (RE2) whose first group is kept.`
	if s.Match != nil && !s.Match.Is(tree.Object) {
		return invalid("bad-match", "match is not an object").Fix("%s", fix)
	}
	for field, written := range s.Match.Members {
		if !written.Is(tree.String) || len(written.Text) > maxPatternBytes {
			return invalid("bad-match", "the match of %.100q is no text of at most %d bytes", field, maxPatternBytes).
				Fix("%s", fix)
		}
		pattern, err := regexp.Compile(written.Text)
		if err != nil {
			return invalid("bad-match", "the match of %.100q cannot be read: %v", field, err).Fix("%s", fix)
		}
		s.patterns = append(s.patterns, pattern)
	}
	return nil
}

// match cuts an item's fields down to their first groups. A field that does not match becomes null.
func (r *stepRun) match(item *tree.Value) *tree.Value {
	for i, pattern := range r.patterns {
		field := r.Match.Keys[i]
		value, part := item.At(field), &tree.Value{}
		r.present[field] = r.present[field] || value != nil
		if value == nil {
			continue
		}
		if groups := pattern.FindStringSubmatch(value.Scalar()); groups != nil {
			part = tree.Text(groups[min(1, len(groups)-1)])
		} else if value.Scalar() != "" && !r.mismatched {
			r.mismatched = true
			r.warn("%.100q is null where match does not fit it, as with %.60q", field, value.Text)
		}
		if path, err := tree.ParsePath(field); err == nil && item.Get(field) == nil {
			item = path.Set(item, part)
		} else {
			item = item.With(field, part)
		}
	}
	return item
}
