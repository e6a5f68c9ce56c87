package approvals

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"airlock/host/internal/pattern"
	"airlock/hostfuncs/browser"
	"airlock/shared/abi"
	"airlock/shared/effect"
)

// PageJob is the same steps on a page for each of several records.
type PageJob struct {
	// Pages holds the records that have yet to be sent. The first has made Writes.
	abi.Pages
	Writes []browser.Write
	// SentBefore says, for each record, when the journal has had it.
	SentBefore []string
	// IsFurther says that the user has approved earlier writes of the first record.
	IsFurther bool
	// Prefilled is set where the user has approved the job, and this record's form holds other values of its own.
	Prefilled []pattern.Prefilled
	// Partial says that the records come from a list that is incomplete.
	Partial bool
}

// Job asks about a job on a page: its steps, what its first record really sends, and the values of every record.
func Job(site string, private map[string][]netip.Addr, job PageJob) Question {
	count := len(job.Records)
	q := Writes(site, private, job.Writes)
	_, sent, _ := strings.Cut(q.text, "\n")
	q.moreChars += 2 * charsPerWrite * count
	what := say("a job of %d records on %s", count, site)
	if count == 1 {
		what = say("a job of one record on %s", site)
	}
	q.what, q.otherwise = what.English, "The user can run the same command with --allow-write at a terminal."
	s, head := &q.around, say("Do %s%s in your signed-in browser?", what, where(private[site]))
	s.Title = say("Do this job, as you? Records: %d", count)
	if job.IsFurther {
		head = say("Go on with %s%s? It needs a further write.", what, where(private[site]))
		s.Title = say("Go on with this job? It needs a further write.")
	}
	if job.Prefilled != nil {
		head = say("Go on with %s%s? Each form is filled in differently.", what, where(private[site]))
		s.Title = say("Go on with this job? Each form is filled in differently.")
		s.Warnings = job.prefilledLines()
	}
	if job.Partial {
		s.Warnings = append(s.Warnings,
			say("WARNING: they come from a list that is incomplete, so other records may match too."))
	}
	isNew := func(when string) bool { return when == "" }
	if repeats := len(slices.DeleteFunc(slices.Clone(job.SentBefore), isNew)); repeats > 0 {
		s.Warnings = append(s.Warnings, say("WARNING: %d of them were sent before, and would be done twice.", repeats))
	}
	s.Lines = []words{say("For each record, Airlock opens %s and takes these steps:", plain(job.URL))}
	for _, step := range job.Steps {
		if step.Action != "wait" {
			s.Lines = append(s.Lines, asIs("   "+stepInWords(step)+";"))
		}
	}
	s.Lines = append(s.Lines, say("The first record sends:"))
	isBinary := func(w browser.Write) bool { return w.Method == effect.MethodSocket && w.Binary }
	if slices.ContainsFunc(job.Writes, isBinary) {
		s.Further = append(s.Further, say("Its later steps may send more such messages on that socket."))
	}
	if count > 1 {
		s.Further = append(s.Further, say("The others may send only the same, with their own values, id and unchanged "+
			"fields. Anything else stops the job."))
	}
	s.Values = job.valueTable()
	return q.saying(slices.Concat([]words{head}, s.Warnings, s.Lines, []words{asIs(sent)}, s.Further,
		job.valueLines())...)
}

func (job PageJob) prefilledLines() (lines []words) {
	for _, f := range job.Prefilled {
		lines = append(lines, say("%s was %s for the record that you approved, and is %s for the next.",
			shorten(plain(f.Name)), shorten(plain(f.First)), shorten(plain(f.Own))))
	}
	return append(lines, say("WARNING: after a yes, each record sends whatever its own form is filled in with, and "+
		"you are not shown that. Say no if this makes something new, such as a payment."))
}

func stepInWords(step abi.Step) string {
	words := strings.TrimSpace(escape(step.Action + " " + step.Role + " " + step.Nth))
	for _, part := range [][2]string{
		{" ", step.Name}, {" the element ", step.Selector}, {" in the row ", step.Row}, {" to ", step.To},
		{" in place of ", step.Old}, {", with ", step.Value}, {", and answer ", step.Answer},
	} {
		if part[1] != "" {
			words += part[0] + quoted(part[1])
		}
	}
	return words
}

// valueLines gives each record's values, and once those that all share.
func (job PageJob) valueLines() (lines []words) {
	values := make([][]string, len(job.Records))
	for i, record := range job.Records {
		for at, name := range job.Names {
			values[i] = append(values[i], plain(name)+": "+plain(record.Values[at])+";")
		}
	}
	if shared := takeShared(values); len(shared) > 0 {
		lines = append(lines, say("All records have %s", strings.Join(shared, " ")))
	}
	for i, own := range values {
		if job.SentBefore[i] != "" {
			own = append(own, "NOTE: it was sent before, "+job.SentBefore[i]+";")
		}
		if len(own) > 0 {
			lines = append(lines, asIs(fmt.Sprintf("%d. %s", i+1, strings.Join(own, " "))))
		}
	}
	return lines
}

// valueTable is [PageJob.valueLines] for the window.
func (job PageJob) valueTable() (groups []group) {
	for i, record := range job.Records {
		g := group{Number: i + 1}
		if job.SentBefore[i] != "" {
			g.Notes = []words{say("It was sent before, %s.", job.SentBefore[i])}
		}
		for at, name := range job.Names {
			g.Rows = append(g.Rows, tableRow{Field: asIs(escape(name)), New: cell(record.Values[at])})
		}
		groups = append(groups, g)
	}
	return groups
}

// From adds to a question about writes the other sites and the file that the flow has read.
func (q Question) From(sources []string) Question {
	if len(sources) == 0 {
		return q
	}
	line := say("The flow has read from %s.", escape(strings.Join(sources, " and ")))
	q.around.Lines = append([]words{line}, q.around.Lines...)
	var head, rest words
	head.English, rest.English, _ = strings.Cut(q.text, "\n")
	head.Chinese, rest.Chinese, _ = strings.Cut(q.chinese, "\n")
	return q.saying(head, line, rest)
}

// Input asks before a flow is given the content of a file.
func Input(site string, private map[string][]netip.Addr, file browser.File) Question {
	return Question{
		action: "input", target: site, what: "a file as the input of a flow on " + site,
		otherwise: "The user can run the same command at a terminal.",
	}.saying(say("Read this file for a flow on %s? The agent and the flow's sites can then learn what it holds.",
		placed(site, private)), asIs(fileLine(file)))
}

// OtherSite asks before a saved flow works on a site that its caller has not named.
func OtherSite(site, other string, private map[string][]netip.Addr) Question {
	return Question{
		action: "other-site", target: other, what: "the use of " + other + " by a flow of " + site,
		otherwise: "Give the flow's steps in the call, or run the same command at a terminal.",
	}.saying(say("Let a saved flow of %s also work on %s, signed in? It can carry what it reads from one to the "+
		"other. Writes still need your approval.", site, placed(other, private)))
}
