package browsing

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"airlock/host/internal/approvals"
	"airlock/host/internal/pattern"
	"airlock/hostfuncs"
	"airlock/hostfuncs/browser"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// pageJob is a flow's step on a page: the same steps for each record. The guest states all of it beforehand. From then
// on the host opens each page and types each value itself, as for a caller's steps, and the guest only chooses
// elements.
type pageJob struct {
	abi.Pages
	site      string
	isPartial bool
	// visited counts the records up to the one whose page is open, and hasSent says that this one is in the journal.
	visited int
	hasSent bool
	// pattern is nil until the user has said yes. record is nil while that first record's page is open.
	pattern *pattern.Pattern
	record  *pattern.Record
	// stop is why no more writes pass.
	stop error
}

// planPages takes the guest's statement. Only one of a call's may write.
func (s *socket) planPages(command abi.Command) error {
	pages := command.Pages
	at, err := s.seatOn(command.Site)
	switch {
	case err != nil:
		return err
	case !s.arguments.visitsPages():
		return hostfuncs.Violation("not-the-callers-step", "the caller's steps work no page")
	case pages == nil || !isWellFormed(pages):
		return hostfuncs.Violation("malformed-message", "its pages are malformed, or too many")
	case pages.Writes && (!s.arguments.AllowWrite || s.job.hasAsked):
		return hostfuncs.Violation("approval-budget", "it asked for approval twice, or without allowWrite")
	}
	s.job.hasAsked = s.job.hasAsked || pages.Writes
	s.pages = &pageJob{Pages: *pages, site: at.grant.Site.Origin, isPartial: command.Partial}
	return nil
}

func isWellFormed(pages *abi.Pages) bool {
	placeholders := strings.Count(pages.URL, "{{")
	for _, step := range pages.Steps {
		for _, text := range step.Texts() {
			placeholders += strings.Count(*text, "{{")
		}
	}
	isBad := func(record abi.PageRecord) bool {
		return len(record.Values) != len(pages.Names) || pages.Writes && record.Key == ""
	}
	isUnknown := func(step abi.Step) bool { return !slices.Contains(actions, step.Action) }
	return len(pages.Records) <= abi.MaxPageRecords && len(pages.Steps) <= abi.MaxFlowPageSteps &&
		max(placeholders, len(pages.Names)) <= abi.MaxPagePlaceholders &&
		!slices.ContainsFunc(pages.Records, isBad) && !slices.ContainsFunc(pages.Steps, isUnknown)
}

// visit opens the page of one record, under a grant of that record's URL and steps alone.
func (s *socket) visit(ctx context.Context, number int) (*abi.Result, error) {
	job := s.pages
	if job == nil || number <= job.visited || number > len(job.Records) {
		return nil, hostfuncs.Violation("not-the-callers-step", "each record is visited once, and in order")
	}
	if job.stop != nil {
		return nil, job.stop
	}
	origin, site, err := s.driver.ActiveSite(s.call, job.site)
	if err != nil {
		return nil, err
	}
	address, steps := job.For(job.Records[number-1])
	u, err := origin.Join(address)
	if err != nil {
		return nil, err
	}
	grant := s.driver.grant(s.call, site)
	grant.URL, grant.Steps, grant.AllowWrite = u.Href(), steps, job.Writes
	grant.Files = s.driver.pageFiles(nil)
	grant.Files.Uploads = s.home.grant.Files.Uploads
	// Under a standing approval, a write would pass neither the pattern nor the journal.
	grant.Site.Rules.Allowed = nil
	askAboutFile := grant.Approve
	grant.Approve = func(ctx context.Context, writes []browser.Write) error {
		defer s.job.leaveOutTimeSince(time.Now())
		switch {
		case job.stop != nil:
		case writes[0].Method == "":
			job.stop = askAboutFile(ctx, writes)
		case len(writes[0].Used) == 0:
			return fault.New(fault.ApprovalRequired, "not-approved", "a write before any step is no part of a job")
		default:
			job.stop = s.admit(ctx, job, grant.Site, writes)
		}
		return job.stop
	}
	if err := s.turnTo(ctx, &seat{grant: grant}); err != nil {
		return nil, err
	}
	job.visited, job.hasSent = number, false
	if job.pattern != nil {
		job.record = job.pattern.For(job.Records[number-1])
	}
	if len(job.Records) > 1 {
		s.call.Progress(fmt.Sprintf("record %d of %d", number, len(job.Records)))
	}
	return s.current.session.Do(ctx, abi.Command{Name: abi.CommandNavigate, URL: grant.URL})
}

// admit returns nil if the writes of the open page may leave, and has then put their record into the journal.
func (s *socket) admit(ctx context.Context, job *pageJob, site browser.Site, writes []browser.Write) error {
	record := job.Records[job.visited-1]
	if job.record == nil {
		isNew := func(w browser.Write) bool { return job.pattern == nil || !job.pattern.Covers(w) }
		if slices.ContainsFunc(writes, isNew) {
			shown := approvals.PageJob{Writes: writes, IsFurther: job.pattern != nil}
			if err := s.askAboutJob(ctx, job, site, shown); err != nil {
				return err
			}
		}
		job.pattern = cmp.Or(job.pattern, &pattern.Pattern{Pages: &job.Pages, First: record})
		job.pattern.Writes = append(job.pattern.Writes, writes...)
	} else if err := s.admitLater(ctx, job, site, writes); err != nil {
		return err
	}
	if job.hasSent {
		return nil
	}
	job.hasSent = true
	s.job.key = record.Key
	return s.job.sending(job.digestOf(record))
}

// admitLater holds a later record's writes to the pattern. No rule can tell whether what its form was filled in with is
// the record's old data or a new payment's amount, so the user is shown the first such difference.
func (s *socket) admitLater(ctx context.Context, job *pageJob, site browser.Site, writes []browser.Write) error {
	for _, w := range writes {
		if fields := job.record.Prefilled(w); fields != nil {
			shown := approvals.PageJob{Writes: []browser.Write{w}, Prefilled: fields}
			if err := s.askAboutJob(ctx, job, site, shown); err != nil {
				return err
			}
			job.pattern.SendsPrefilled = true
		}
		if difference := job.record.Admit(w); difference != nil {
			address, _, _ := strings.Cut(w.URL, "?")
			told := s.current.session.Scrub(fmt.Sprintf("%s %s: %v", w.Method, address, difference))
			return s.call.Trail.Refuse("approval", "write", job.site, unlikeTheFirst(told, job.hasSent))
		}
	}
	return nil
}

func unlikeTheFirst(difference string, hasSent bool) error {
	refusal := fault.New(fault.ApprovalRequired, "unlike-the-first",
		"a write is not what the user approved, and was not sent: %s", difference)
	if hasSent {
		return refusal.Fix("That record's earlier writes have left, so resume passes it over. Check it in the app.")
	}
	return refusal.Fix("Look at that record. With resume it comes first, and the user is asked about what it sends.")
}

func (s *socket) askAboutJob(ctx context.Context, job *pageJob, site browser.Site, shown approvals.PageJob) error {
	shown.Pages, shown.Partial = job.Pages, job.isPartial
	shown.Records = job.Records[job.visited-1:]
	sent := s.driver.Journal.Sent(s.job.Site)
	for _, record := range shown.Records {
		shown.SentBefore = append(shown.SentBefore, sent[job.digestOf(record)])
	}
	if job.hasSent {
		shown.SentBefore[0] = ""
	}
	return approvals.Ask(ctx, s.call, approvals.Job(job.site, site.Private, shown).From(s.sources(job.site)))
}

// digestOf is the same for the same steps with the same values at another time.
func (job *pageJob) digestOf(record abi.PageRecord) string {
	address, steps := job.For(record)
	written, _ := json.Marshal([]any{job.site, address, steps}) // these types cannot fail
	return fmt.Sprintf("%.16x", sha256.Sum256(written))
}
