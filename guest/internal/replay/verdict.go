package replay

import (
	"hash/crc32"
	"slices"
	"strings"

	"airlock/guest/internal/extract"
	"airlock/guest/internal/form"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/redact"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

func messagesOf(r *Reply) (messages extract.Messages) {
	if page, err := r.Page(); r.IsHTML() && err == nil {
		messages = page.Messages()
		redact.Message(&messages)
	}
	return messages
}

func linesOf(r *Reply) []string {
	if page, err := r.Page(); r.IsHTML() && err == nil {
		return strings.Split(redact.Text(strings.Join(page.Lines(), "\n")), "\n")
	}
	return nil
}

// added returns what now has and before had not.
func added(before, now []string) []string {
	known := map[string]bool{"": true}
	for _, line := range before {
		known[line] = true
	}
	return slices.DeleteFunc(now, func(line string) bool {
		isKnown := known[line]
		known[line] = true
		return isKnown
	})
}

const receiptSize = 300

// Confirmation is the page's message of success, in a line, if it has one.
func (r *Reply) Confirmation() string {
	return prose.Line(strings.Join(messagesOf(r).Successes, " "), receiptSize)
}

// Receipt is what the page that follows a form has to say, in a line.
func (r *Reply) Receipt() string {
	if confirmation := r.Confirmation(); confirmation != "" {
		return confirmation
	}
	text, _ := r.Gist(receiptSize)
	return prose.Line(text, receiptSize)
}

// checkAccepted returns an error unless the site took a form. Many answer 200 whether or not they did.
// Only messages that the form's page did not show before count.
func (cl *Client) checkAccepted(c *Call, r *Reply) error {
	before, now := c.form.messages, messagesOf(r)
	if r.Status < 400 || r.Redirected {
		r.Stored = cl.readStored(c)
	}
	problems := added(before.Errors, now.Errors)
	rejected := func(message string) error {
		return fault.New(fault.ProviderError, "form-rejected",
			"the site did not accept the form of %s (status %d): %s", c.Endpoint.ID, r.Status, message).
			Fix("Correct the fields and call again; the form is read afresh each time.")
	}
	switch {
	case r.Status >= 500:
		return fault.New(fault.ProviderError, "form-failed",
			"the form of %s answered %d: %s", c.Endpoint.ID, r.Status, r.Complaint()).
			Fix("It was sent once and may have taken effect, so check before you repeat it.")
	case !r.Worked() && r.Redirected:
		r.Notes = append(r.Notes, "The form was answered with a redirect, which usually means that it was accepted; "+
			"the status is that of the next page.")
		r.accepted = true
		return nil
	case !r.Worked() && len(problems) == 0:
		return rejected(r.Complaint())
	case !r.Worked():
		return rejected(quote(problems))
	case !r.IsHTML() || len(problems) == 0 && len(added(before.Successes, now.Successes)) > 0:
		return nil
	}
	page, err := r.Page()
	isBack := err == nil && !slices.ContainsFunc(c.form.filled.Names, func(name string) bool {
		return !page.HasField(name)
	})
	// After a redirect, a red word may be any record's; only an alert is about this write.
	ledOn := r.Redirected && (len(added(before.Alerts, now.Alerts)) == 0 || len(now.Successes) > 0)
	if ledOn && (!isBack || len(problems) == 0) || !isBack && len(problems) == 0 {
		return nil
	}
	if r.Stored != nil && r.Stored.New > 0 && r.Stored.Old+r.Stored.Other == 0 {
		if len(problems) > 0 {
			r.Notes = append(r.Notes, "The form now holds the new values, but the page also says "+quote(problems))
		}
		return nil
	}
	news := slices.DeleteFunc(added(nil, linesOf(r)), func(line string) bool {
		return slices.Contains(c.form.lines, crc32.ChecksumIEEE([]byte(line)))
	})
	switch {
	case len(problems) > 0 && len(added(before.Successes, now.Successes)) == 0:
		return rejected(quote(problems))
	case len(problems) == 0 && saysSaved(strings.Join(news, "\n")):
		return nil
	}
	const unclear = "the site answered the form of %s with the form again, and no clear sign that it was accepted. " +
		"New on the page: %s"
	return fault.New(fault.ProviderError, "form-returned", unclear, c.Endpoint.ID, quote(append(problems, news...))).
		Fix("It was sent once. Check the record before you send it again.")
}

// readStored reads the form again, and says how many of the changes it now has. It returns nil if it cannot.
func (cl *Client) readStored(c *Call) *abi.Stored {
	f := c.form
	if len(f.filled.Submission.Changes) == 0 {
		return nil
	}
	_, forms, err := cl.readPage(f.filled.Page, c.args.Charset)
	if err != nil {
		return nil
	}
	again, err := form.Fill(forms, f.want, f.filled.Page)
	if err != nil || again == nil {
		return nil
	}
	return new(f.filled.Stored(again))
}

func hashesOf(lines []string) (hashes []uint32) {
	for _, line := range lines {
		hashes = append(hashes, crc32.ChecksumIEEE([]byte(line)))
	}
	return hashes
}

func saysSaved(text string) bool {
	return prose.Mentions(text, "success", "saved", "created", "updated", "added", "thank", "成功", "已保存") &&
		!prose.Mentions(text, "not ", "n't", "unsuccess", "fail", "error", "already", "else", "another", "未", "不", "失败")
}
