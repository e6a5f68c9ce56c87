package approvals

import (
	"crypto/x509"
	"fmt"
	"strings"
	"time"

	"airlock/host/internal/store"
	"airlock/hostfuncs/browser"
	"airlock/shared/effect"
)

// Authorization is what the user is asked to grant a site.
type Authorization struct {
	// Site has all the origins that will be authorised, and the fingerprint of Certificate.
	Site store.Site
	// Places says where each of those origins lies.
	Places map[string]Place
	// Certificate, if set, is to be trusted for the site's origin.
	Certificate *x509.Certificate
	Reads       []ReadEndpoint
}

// ReadEndpoint is an endpoint or a pattern that is said to only read, with an example to judge it by.
type ReadEndpoint struct {
	ID effect.ID
	// Seen is a request that a page made. Values are never stored, so it is nil if another process saw that.
	Seen *browser.Write
	// Operations are those that it covers, of all that pages were seen to send.
	Operations []string
	// Described is what the playbook says of it, if anything, where Seen is nil.
	Described string
	// SaysChange says that its name suggests a change.
	SaysChange bool
}

// Authorize shows all the origins that will be authorised, and what else is new.
func Authorize(a *Authorization) Question {
	site := a.Site.Origin
	placed := func(origin string) words { return say("%s%s", origin, a.Places[origin].words()) }
	lines := []words{say("Let the agent use %s in Airlock's browser, as whoever is signed in there?", placed(site))}
	command := "airlock site authorize " + ShellWord(site)
	for _, origin := range a.Site.APIOrigins {
		lines = append(lines, say("It may also call %s for that site.", placed(origin)))
		command += " --api-origin " + ShellWord(origin)
	}
	for _, origin := range a.Site.SignInOrigins {
		lines = append(lines, say("Signing in may go through %s, which the agent cannot read.", placed(origin)))
		command += " --sign-in-origin " + ShellWord(origin)
	}
	lines = append(lines, say("It can read all that you can until you revoke this. Each write asks you again."))
	if a.Certificate != nil {
		lines = append(lines, certificateLines(a.Certificate, a.Site.Certificates[site])...)
		command += " --trust-certificate"
	}
	lines = append(lines, readsLines(site, a.Reads)...)
	for _, read := range a.Reads {
		command += " --read-endpoint " + ShellWord(read.ID.Text(site))
	}
	return Question{
		action: "authorize-site", target: site, what: "authorising " + site,
		otherwise: "The user can run `" + command + "` at a terminal.",
	}.saying(lines...)
}

func certificateLines(certificate *x509.Certificate, fingerprint string) []words {
	return []words{
		say("Trust the certificate that it shows now, for this origin alone? " +
			"Nobody vouches for it, so compare its fingerprint with the server's own."),
		asIs("   SHA-256: " + fingerprint + ";"),
		say("   made out to %.200q by %.200q, until %s.",
			certificate.Subject, certificate.Issuer, certificate.NotAfter.Format(time.DateOnly)),
	}
}

// readsLines asks about all the read endpoints at once.
func readsLines(site string, reads []ReadEndpoint) []words {
	if len(reads) == 0 {
		return nil
	}
	lines := []words{say("Do these only read? If you agree, they are sent with any values and without asking you.")}
	hasPattern := false
	for i, read := range reads {
		lines = append(lines, asIs(fmt.Sprintf("%d. %s ;", i+1, escape(read.ID.Text(site)))))
		lines = append(lines, readLines(read)...)
		hasPattern = hasPattern || read.ID.IsPattern()
	}
	if hasPattern {
		lines = append(lines, say("A * stands for any text, so it covers every operation at that address whose name "+
			"fits, also those that no page has sent yet."))
	}
	return append(lines, say("Never covered: a request whose name goes on to say a change, such as delete or save, "+
		"a GraphQL mutation, or a file. `airlock site authorize %s --withdraw ID` ends one.", ShellWord(site)))
}

func readLines(read ReadEndpoint) (lines []words) {
	const exampleLines = 6
	if read.SaysChange {
		lines = append(lines, say("   WARNING: its name suggests that it changes something."))
	}
	if strings.HasSuffix(read.ID.Operation, ".*") || strings.HasSuffix(read.ID.Operation, "/*") {
		lines = append(lines, say("   WARNING: it leaves open what is done, so it may cover operations that write."))
	}
	switch {
	case read.Seen == nil && read.Described == "":
		return append(lines, say("   No page was seen to send it."))
	case read.Seen == nil:
		return append(lines, say("   The playbook describes it as %s.", clip(escape(read.Described), 600)))
	case read.ID.IsPattern():
		lines = append(lines, say("   So far it covers %s.", clip(strings.Join(read.Operations, ", "), 200)))
	}
	lines = append(lines, say("   A page sent %s, with:", clip(requestLine(read.Seen.Method, read.Seen.URL), 200)))
	details := Record{Query: rowsOf(read.Seen.Query), Sent: rowsOf(read.Seen.Fields)}.restLines(inFull, true)
	for _, line := range details[:min(len(details), exampleLines)] {
		lines = append(lines, asIs(clip(line, 100)))
	}
	if len(details) > exampleLines {
		lines = append(lines, say("   and %d more.", len(details)-exampleLines))
	}
	return lines
}

// clip shortens an example, so that one question has room for many.
func clip(text string, most int) string {
	if start := fmt.Sprintf("%.*s", most, text); start != text {
		return start + "…"
	}
	return text
}

// StandingApproval asks to send one endpoint's writes with no question from now on.
func StandingApproval(site *store.Site, id effect.ID) Question {
	return Question{
		action: "allow-endpoint", target: id.Origin + id.Path, what: "a standing approval",
		otherwise: "The user can run this command at a terminal.",
	}.saying(say("Let the agent send %s%s with any values, from now on and without asking you?",
		escape(id.Text("")), where(site.Private[id.Origin])))
}
