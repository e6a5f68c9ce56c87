package replay

import (
	"slices"
	"strings"

	"airlock/guest/internal/infer"
	"airlock/guest/internal/playbook"
	"airlock/shared/abi"
	"airlock/shared/effect"
	"airlock/shared/fault"
	"airlock/shared/weburl"
)

// evidence is what the guest knows against a GET of u being a read, beyond its name.
func (c *Call) evidence(u *weburl.URL) effect.Cause {
	var keys []string
	for pair := range strings.SplitSeq(u.Query, "&") {
		key, _, _ := strings.Cut(pair, "=")
		keys = append(keys, infer.Unescape(key))
	}
	return effect.Cause{
		WasWrite: c.wasHeld || c.Endpoint.Acts(keys), FormToken: slices.ContainsFunc(keys, effect.AntiForgery),
	}
}

// guardsChange reports whether pages have put a query's token only into forms and writes. A read goes without it.
func (cl *Client) guardsChange(origin string, use abi.TokenUse) bool {
	isOnRecord := false
	for _, t := range cl.Site.Tokens {
		if t.Origin == origin && t.In == use.In && t.Name == use.Name {
			if t.Path == "" {
				return false
			}
			isOnRecord = true
		}
	}
	return isOnRecord && use.In == abi.InQuery
}

// TakeForWrites makes writes of the calls, if err says that the host took the first for one and the user may be
// asked. It reports whether it did.
func (cl *Client) TakeForWrites(err error, calls ...*Call) bool {
	if !fault.Is(err, fault.ApprovalRequired) || !cl.AllowWrite || len(calls) == 0 || !calls[0].IsPresumed {
		return false
	}
	for _, c := range calls {
		c.wasHeld, c.Request.Convert = true, nil
		if cl.classify(c) != nil {
			return false
		}
	}
	return true
}

// SignOfActing says how the answer to a presumed read is like a write's, or is empty. list is the address of the
// page that had the link, if there is one.
func (r *Reply) SignOfActing(c *Call, list string) string {
	switch {
	case !c.IsPresumed:
		return ""
	case r.Acted:
		return "with no content, or a bare word of success"
	case r.Redirected && leadsBack(c.Request.URL, r.URL, list):
		return "with a redirect back to the list"
	case !r.IsHTML():
		return ""
	}
	// A record's own page may well announce a success, but has more to say.
	const besideReceipt = 200
	page, err := r.Page()
	if err != nil {
		return ""
	}
	news := page.Messages().Receipts
	if len(news) > 0 && (r.Redirected || len(strings.Join(page.Lines(), "")) < len(news[0])+besideReceipt) {
		return "with the message " + quote(messagesOf(r).Receipts)
	}
	return ""
}

// leadsBack reports whether a redirect left what was asked for, and ended on the list.
func leadsBack(asked, reached, list string) bool {
	isWithin := func(address, page string) bool {
		path, query, _ := strings.Cut(address, "?")
		pagePath, pageQuery, _ := strings.Cut(page, "?")
		lacks := func(pair string) bool { return pair != "" && !slices.Contains(strings.Split(query, "&"), pair) }
		return strings.TrimSuffix(path, "/") == strings.TrimSuffix(pagePath, "/") &&
			!slices.ContainsFunc(strings.Split(pageQuery, "&"), lacks)
	}
	return (isWithin(reached, list) || isWithin(list, reached)) && !isWithin(reached, asked)
}

// NoteActing has the playbook keep c's route as a write, and returns its id.
func (cl *Client) NoteActing(c *Call) string {
	u, err := weburl.Parse(c.Request.URL)
	if err != nil {
		return c.Endpoint.ID
	}
	seen := infer.Acting(cl.Site, u, cl.Now)
	if c.args.URL == "" && c.Endpoint.Route().MatchesPath(u.Path) {
		seen.ID, seen.Path, seen.Operation = c.Endpoint.ID, c.Endpoint.Path, c.Endpoint.Operation
	}
	isSame := func(o playbook.Outcome) bool { return o.Acted != nil && o.Acted.ID == seen.ID }
	if !slices.ContainsFunc(cl.Outcomes, isSame) {
		cl.Outcomes = append(cl.Outcomes, playbook.Outcome{Route: seen.Route(), Acted: seen})
	}
	return seen.ID
}
