package approvals

import (
	"crypto/x509"
	"fmt"
	"regexp"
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

// ReadEndpoint is a POST that is said to only read, with an example for the user to judge it by.
type ReadEndpoint struct {
	ID effect.ID
	// Seen is a request that a page made. Values are never stored, so it is nil if another process saw that.
	Seen *browser.Write
	// Described is what the playbook says of it, where Seen is nil.
	Described string
}

// Authorize shows all the origins that will be authorised, and what else is new.
func Authorize(a *Authorization) Question {
	site := a.Site.Origin
	placed := func(origin string) string { return origin + a.Places[origin].String() }
	lines := []string{"Let the agent use " + placed(site) + " in Airlock's browser, as whoever is signed in there?"}
	command := "airlock site authorize " + ShellWord(site)
	for _, origin := range a.Site.APIOrigins {
		lines = append(lines, "It may also call "+placed(origin)+" for that site.")
		command += " --api-origin " + ShellWord(origin)
	}
	for _, origin := range a.Site.SignInOrigins {
		lines = append(lines, "Signing in may go through "+placed(origin)+", which the agent cannot read.")
		command += " --sign-in-origin " + ShellWord(origin)
	}
	lines = append(lines, "It can read all that you can until you revoke this. Each write asks you again.")
	if a.Certificate != nil {
		lines = append(lines, certificateLines(a.Certificate, a.Site.Certificates[site])...)
		command += " --trust-certificate"
	}
	for _, read := range a.Reads {
		lines = append(lines, readLines(read)...)
		command += " --read-endpoint " + ShellWord(read.ID.Text(site))
	}
	return Question{
		action: "authorize-site", target: site, what: "authorising " + site,
		text: strings.Join(lines, "\n"), otherwise: "The user can run `" + command + "` at a terminal.",
	}
}

func certificateLines(certificate *x509.Certificate, fingerprint string) []string {
	return []string{
		"Trust the certificate that it shows now, for this origin alone? " +
			"Nobody vouches for it, so compare its fingerprint with the server's own.",
		"   SHA-256: " + fingerprint + ";",
		fmt.Sprintf("   made out to %.200q by %.200q, until %s.",
			certificate.Subject, certificate.Issuer, certificate.NotAfter.Format(time.DateOnly)),
	}
}

// changingWord finds a name that suggests a change, also inside camel case.
var changingWord = regexp.MustCompile(`(?i)creat|add|new|insert|updat|edit|modif|chang|save|set|put|patch|` +
	`delet|remov|destroy|drop|clear|purge|send|submit|publish|upload|import|move|renam|approv|cancel|clos|` +
	`start|stop|restart|run|exec|pay|order|assign|mark|toggle|logout|mutation|删|改|增|存`)

func readLines(read ReadEndpoint) []string {
	lines := []string{
		"Does " + escape(read.ID.Text("")) +
			" only read? If you agree, it is sent with any values and without asking you.",
	}
	if word := changingWord.FindString(read.ID.Path + " " + read.ID.Operation); word != "" {
		lines = append(lines,
			fmt.Sprintf("   WARNING: its name has %q, which suggests that it changes something.", word))
	}
	if read.Seen == nil {
		return append(lines, fmt.Sprintf("   This process has not seen it sent. The playbook describes it as %.2000s.",
			escape(read.Described)))
	}
	lines = append(lines, "   A page sent it as "+requestLine(*read.Seen)+", with:")
	return append(lines, detailLines(*read.Seen)...)
}

// StandingApproval asks to send one endpoint's writes with no question from now on.
func StandingApproval(site *store.Site, id effect.ID) Question {
	return Question{
		action: "allow-endpoint", target: id.Origin + id.Path, what: "a standing approval",
		text: "Let the agent send " + escape(id.Text("")) + whereItIs(site.Private[id.Origin]) +
			" with any values, from now on and without asking you?",
		otherwise: "The user can run this command at a terminal.",
	}
}
