package fetch

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"time"

	"airlock/guest/internal/prose"
)

// retryAfter reads the Retry-After header: the seconds to wait, where they can be told, and a sentence.
func retryAfter(headers map[string]string) (seconds int, note string) {
	const layout = "Mon, 02 Jan 2006 15:04:05 GMT" // RFC 9110
	value := strings.TrimSpace(headers["retry-after"])
	if value == "" {
		return 0, ""
	}
	note = "Retry-After: " + prose.Line(value, 60) + "."
	seconds, err := strconv.Atoi(value)
	if err != nil {
		then, thenErr := time.Parse(layout, value)
		now, nowErr := time.Parse(layout, headers["date"])
		if thenErr != nil || nowErr != nil {
			return 0, note
		}
		seconds = int(then.Sub(now).Seconds())
	}
	seconds = max(seconds, 0)
	return seconds, note + " Wait " + prose.Count(seconds, "second") + " before the next request."
}

// declaresChallenge reads the headers by which Cloudflare, AWS and Vercel mark their bot checks.
func declaresChallenge(headers map[string]string) bool {
	marks := headers["cf-mitigated"] + headers["x-amzn-waf-action"] + headers["x-vercel-mitigated"]
	return prose.Mentions(marks, "challenge", "captcha")
}

// looksLikeChallenge recognises a short page that asks whether its reader is a person. With a status
// of success it must be very short, since a page about such checks has the same words.
func looksLikeChallenge(status int, source []byte, text string) bool {
	const short, veryShort = 2500, 700
	isRefusal := status == 403 || status == 429 || status == 503
	if len(text) > short || len(text) > veryShort && !isRefusal {
		return false
	}
	if prose.Mentions(text, "verify you are human", "verify that you are human", "verifying you are human",
		"you're not a bot", "are you a robot", "checking your browser", "enable javascript and cookies to continue",
		"人机验证", "完成验证后") {
		return true
	}
	marks := []string{"_cf_chl_opt", "captcha-delivery.com", "px-captcha", "cf-turnstile", "h-captcha", "g-recaptcha"}
	return isRefusal && (prose.Mentions(text, "just a moment", "captcha", "not a robot", "unusual traffic") ||
		slices.ContainsFunc(marks, func(mark string) bool { return bytes.Contains(source, []byte(mark)) }))
}
