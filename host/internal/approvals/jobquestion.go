package approvals

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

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
	// Partial says that the records come from a list that is incomplete.
	Partial bool
}

// Job asks about a job on a page: its steps, what its first record really sends, and the values of every record.
func Job(site string, private map[string][]netip.Addr, job PageJob) Question {
	count := len(job.Records)
	q := Writes(site, private, job.Writes)
	_, sent, _ := strings.Cut(q.text, "\n")
	q.review, q.moreChars = nil, q.moreChars+2*charsPerWrite*count
	q.what = fmt.Sprintf("a job of %d records on %s", count, site)
	if count == 1 {
		q.what = "a job of one record on " + site
	}
	q.otherwise = "The user can run the same command with --allow-write at a terminal."
	lines := []string{"Do " + q.what + whereItIs(private[site]) + " in your signed-in browser?"}
	if job.IsFurther {
		lines[0] = "Go on with " + q.what + whereItIs(private[site]) + "? It needs a further write."
	}
	if job.Partial {
		lines = append(lines, "WARNING: they come from a list that is incomplete, so other records may match too.")
	}
	isNew := func(when string) bool { return when == "" }
	if repeats := len(slices.DeleteFunc(slices.Clone(job.SentBefore), isNew)); repeats > 0 {
		lines = append(lines, fmt.Sprintf("WARNING: %d of them were sent before, and would be done twice.", repeats))
	}
	lines = append(lines, "For each record, Airlock opens "+plain(job.URL)+" and takes these steps:")
	for _, step := range job.Steps {
		if step.Action != "wait" {
			lines = append(lines, "   "+stepInWords(step)+";")
		}
	}
	lines = append(lines, "The first record sends:", sent)
	isBinary := func(w browser.Write) bool { return w.Method == effect.MethodSocket && w.Binary }
	if slices.ContainsFunc(job.Writes, isBinary) {
		lines = append(lines, "Its later steps may send more such messages on that socket.")
	}
	if count > 1 {
		lines = append(lines, "The others may send only the same, with their own values, id and unchanged fields. "+
			"Anything else stops the job.")
	}
	q.text = strings.Join(append(lines, job.valueLines()...), "\n")
	return q
}

func stepInWords(step abi.Step) string {
	words := escape(step.Action)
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
func (job PageJob) valueLines() (lines []string) {
	values := make([][]string, len(job.Records))
	for i, record := range job.Records {
		for at, name := range job.Names {
			values[i] = append(values[i], plain(name)+": "+plain(record.Values[at])+";")
		}
	}
	if shared := takeShared(values); len(shared) > 0 {
		lines = append(lines, "All records have "+strings.Join(shared, " "))
	}
	for i, own := range values {
		if job.SentBefore[i] != "" {
			own = append(own, "NOTE: it was sent before, "+job.SentBefore[i]+";")
		}
		if len(own) > 0 {
			lines = append(lines, fmt.Sprintf("%d. %s", i+1, strings.Join(own, " ")))
		}
	}
	return lines
}

// From adds to a question about writes the other sites and the file that the flow has read.
func (q Question) From(sources []string) Question {
	if len(sources) == 0 {
		return q
	}
	head, rest, _ := strings.Cut(q.text, "\n")
	q.text, q.review = head+"\nThe flow has read from "+escape(strings.Join(sources, " and "))+".\n"+rest, nil
	return q
}

// Input asks before a flow is given the content of a file.
func Input(site string, private map[string][]netip.Addr, file browser.File) Question {
	return Question{
		action: "input", target: site, what: "a file as the input of a flow on " + site,
		text: "Read this file for a flow on " + site + whereItIs(private[site]) +
			"? The agent and the flow's sites can then learn what it holds.\n" + fileLine(file),
		otherwise: "The user can run the same command at a terminal.",
	}
}

// OtherSite asks before a saved flow works on a site that its caller has not named.
func OtherSite(site, other string, private map[string][]netip.Addr) Question {
	return Question{
		action: "other-site", target: other, what: "the use of " + other + " by a flow of " + site,
		text: "Let a saved flow of " + site + " also work on " + other + whereItIs(private[other]) +
			", signed in? It can carry what it reads from one to the other. Writes still need your approval.",
		otherwise: "Give the flow's steps in the call, or run the same command at a terminal.",
	}
}
