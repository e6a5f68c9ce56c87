package pattern

import (
	"fmt"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"airlock/hostfuncs/browser"
	"airlock/shared/effect"
	"airlock/shared/secret"
)

// part is one named thing that a write sends: a segment of its address, a header or a field.
type part struct {
	// value is [normal]. shown is the same with a list's options by their labels.
	value, shown string
	// isKept says that the record had this value before the steps, and isChanged that it had another. Neither is known
	// of a record that was not read. isAbsent is for a field that the record has and does not send.
	isKept, isChanged, isAbsent bool
	// mayName says that a record's id may stand here, and isPlumbing a token or a counter.
	mayName, isPlumbing bool
}

// parts has a body's fields under a dot and their name, and the query's under a question mark.
type parts map[string]part

// editsRecord reports whether a write says that it stores the record that was read, so that a field which it keeps
// changes nothing. Its button and its id do not say so: a new payment's form has Save and the invoice's id too, and
// there the amount that was filled in beforehand is the action itself.
func editsRecord(w browser.Write) bool {
	address, _, _ := strings.Cut(w.URL, "?")
	if anID.MatchString(path.Base(address)) { // as in /customers/edit/7
		address = path.Dir(address)
	}
	says := func(f browser.Field) bool {
		return slices.Contains(routingNames, strings.ToLower(f.Name)) && editing.MatchString(path.Base(f.Value))
	}
	isJSON := w.Before != nil && w.Controls == nil
	return isJSON || editing.MatchString(w.Method) || editing.MatchString(path.Base(address)) ||
		slices.ContainsFunc(slices.Concat(w.Query, w.Fields), says)
}

var (
	editing       = regexp.MustCompile(`(?i)^(edit[\w-]*|[\w-]*[_-]edit|change|update|patch|put)(\.\w+)?$`)
	routingNames  = strings.Fields("_method action route do op")
	idWords       = strings.Fields("id ids pk uuid guid body")
	plumbingWords = strings.Fields("sig sign signature hash checksum digest hmac timestamp ts nocache seq etag " +
		"idempotency request trace")
	// position ends the name of a list's element.
	position       = regexp.MustCompile(`(^|[.›])\d+$|\[\d*\]$`)
	uuid           = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
	messageNumbers = []string{"0", "1", "ref"}
	// frameNumber starts a Socket.IO message, and counts those that want an answer.
	frameNumber = regexp.MustCompile(`^\d+`)
)

func partsOf(w browser.Write) parts {
	address, _, _ := strings.Cut(w.URL, "?")
	all := parts{"its content type": {value: fmt.Sprint(w.ContentType, w.Binary)}}
	const originSegments = 3
	segments := strings.Split(address, "/")
	for i, segment := range segments[min(originSegments, len(segments)):] {
		if plain, err := url.PathUnescape(segment); err == nil {
			segment = plain
		}
		all[fmt.Sprint("segment ", i+1, " of its path")] = part{value: normal(segment), mayName: true}
	}
	all["the origin "+strings.Join(segments[:min(originSegments, len(segments))], "/")] = part{}
	for name, value := range w.Headers {
		all["the header "+name] = part{value: normal(value), isPlumbing: true}
	}
	for _, file := range w.Files {
		all["the file in "+file.Field] = part{}
	}
	isSocket := w.Method == effect.MethodSocket
	if !isSocket { // there it is the connection's
		for name, values := range byName(w.Query) {
			p := newPart(name, values, nil)
			p.mayName = true
			all["?"+name] = p
		}
	}
	all.addFields(w, isSocket)
	return all
}

func (all parts) addFields(w browser.Write, isSocket bool) {
	fields, before := byName(w.Fields), byName(w.Before)
	labels, isBox := map[string]map[string]string{}, map[string]bool{}
	for _, c := range w.Controls {
		labels[c.Name], isBox[c.Name] = map[string]string{}, c.Type == "checkbox"
		for _, option := range c.Options {
			labels[c.Name][option.Value] = option.Label
		}
	}
	for name, values := range fields {
		p := newPart(name, values, labels[name])
		p.isKept, p.mayName = slices.Equal(values, before[name]), p.mayName || isBox[name]
		p.isChanged = !p.isKept && before[name] != nil && !p.isPlumbing && p.value != secret.Mask
		// An RPC numbers its calls, and a socket its messages.
		if name == "id" && fields["method"] != nil || isSocket && slices.Contains(messageNumbers, name) {
			p.isPlumbing = true
		}
		if isSocket && name == "body" {
			p.value = frameNumber.ReplaceAllString(p.value, "")
		}
		all["."+name] = p
	}
	for _, c := range w.Controls {
		if fields[c.Name] == nil && before[c.Name] == nil {
			all["."+c.Name] = part{isKept: true, isAbsent: true}
		}
	}
	for name := range before {
		if fields[name] == nil {
			all["."+name] = part{isAbsent: true, isChanged: true}
		}
	}
}

func byName(fields []browser.Field) map[string][]string {
	values := map[string][]string{}
	for _, f := range fields {
		values[f.Name] = append(values[f.Name], strings.ReplaceAll(f.Value, "\r\n", "\n"))
	}
	return values
}

func newPart(name string, values []string, labels map[string]string) part {
	p := part{value: normal(strings.Join(values, " | "))}
	if len(values) == 1 {
		p.shown = normal(labels[values[0]])
	}
	words := secret.Words(name)
	isPlumbing := func(word string) bool { return slices.Contains(plumbingWords, word) }
	p.isPlumbing = name == "_" || slices.ContainsFunc(words, isPlumbing)
	p.mayName = position.MatchString(name) || len(words) > 0 && slices.Contains(idWords, words[len(words)-1])
	// Some apps make one up for each time that their page is opened.
	p.isPlumbing = p.isPlumbing || !p.mayName && uuid.MatchString(p.value)
	if effect.AntiForgery(name) || secret.Named(name) {
		p.value = secret.Mask
	}
	return p
}

// withNoneKept is for a write that edits no record. All that it sends is then compared.
func (all parts) withNoneKept() parts {
	for name, p := range all {
		p.isKept, p.isChanged = false, false
		all[name] = p
	}
	return all
}

// text is all the values that a write carries.
func (all parts) text() string {
	var text strings.Builder
	for _, p := range all {
		text.WriteString(p.value + "\n" + p.shown + "\n")
	}
	return text.String()
}

var (
	token = regexp.MustCompile(`[\w-]+`)
	anID  = regexp.MustCompile(`^(\d+|[\w-]*\d[\w-]{6,}|[\w-]{6,}\d[\w-]*)$`)
	// machineMade is one word that has a digit or is too long for a language.
	machineMade = regexp.MustCompile(`^(\S*\d\S*|\S{16,})$`)
)

// findOwnID returns the first id by which two writes differ, beyond their records' values, where an id may stand.
func findOwnID(was, now parts, values swaps) swaps {
	for _, name := range slices.Sorted(maps.Keys(was)) {
		first, own := was[name], now[name]
		if !first.mayName || first.isPlumbing || first.isKept && own.isKept || values.fit(first.value, own.value) {
			continue
		}
		// The id is the one number that each has and the other lacks.
		from, to := strangeID(first.value, own.value, values), strangeID(own.value, first.value, values)
		if id := (swaps{{from, to}}); from != "" && to != "" && slices.Concat(values, id).fit(first.value, own.value) {
			return id
		}
	}
	return nil
}

// strangeID returns the last id in text that other lacks, once the records' values are taken out of both.
func strangeID(text, other string, values swaps) string {
	for _, v := range values {
		if v.first != "" && v.own != "" && !anID.MatchString(v.first) && !anID.MatchString(v.own) {
			without := strings.NewReplacer(v.first, " ", v.own, " ")
			text, other = without.Replace(text), without.Replace(other)
		}
	}
	others := token.FindAllString(other, -1)
	for _, word := range slices.Backward(token.FindAllString(text, -1)) {
		if anID.MatchString(word) && !slices.Contains(others, word) {
			return word
		}
	}
	return ""
}

// compareParts names the first part in which now is not was with the values swapped.
func compareParts(was, now parts, values swaps) error {
	now = maps.Clone(now)
	for _, name := range slices.Sorted(maps.Keys(was)) {
		ownName := name
		if _, isThere := now[name]; !isThere && name[0] == '.' { // a field's name may hold the record's id
			for other := range now {
				if _, isTaken := was[other]; !isTaken && values.fit(name, other) {
					ownName = other
				}
			}
		}
		own, isThere := now[ownName]
		delete(now, ownName)
		if !isThere {
			own = part{isAbsent: true, isKept: true}
		}
		if !was[name].allows(own, values) {
			return differs(name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(now)) {
		if !(part{isAbsent: true, isKept: true}).allows(now[name], values) {
			return differs(name)
		}
	}
	return nil
}

func (first part) allows(own part, values swaps) bool {
	switch {
	case first.isKept && own.isKept, first.isAbsent && own.isAbsent && !own.isChanged:
		return true
	case first.isKept && own.isChanged && !values.holdOwn(own): // even to what the first record has
		return false
	case first.isAbsent != own.isAbsent: // as where only one of the records has a value for it
		return first.value != own.value && slices.Contains(values, swap{first.value, own.value})
	case first.isPlumbing && machineMade.MatchString(first.value) && machineMade.MatchString(own.value):
		return true
	}
	return values.fit(first.value, own.value) || first.shown+own.shown != "" && first.shown != own.shown &&
		(values.fit(first.shown, own.shown) || first.value == "" && values.fit("", own.shown))
}

// holdOwn reports whether a part has one of the record's values, which may be empty.
func (s swaps) holdOwn(p part) bool {
	return slices.ContainsFunc(s, func(v swap) bool { return p.value == v.own || holds(p.value+" "+p.shown, v.own) })
}

func differs(name string) error {
	if name[0] == '.' || name[0] == '?' {
		name = "the field " + name[1:]
	}
	return fmt.Errorf("it differs from the first record's in %s, and not by this record's values", name)
}
