package replay

import (
	"fmt"
	"slices"
	"strings"

	"airlock/guest/internal/infer"
	"airlock/guest/internal/page"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/tree"
	"airlock/shared/abi"
	"airlock/shared/weburl"
)

// signedOut says what shows that the session is gone, or "" if nothing does. Many apps answer 200 all the same.
func signedOut(c *Call, r *Reply) string {
	e := c.Endpoint
	isMissing := slices.ContainsFunc(e.Tokens, func(t abi.TokenUse) bool {
		// A read seldom needs its CSRF token, so an answer with content outweighs the lack of one.
		guardsForms := prose.Mentions(t.Name, "csrf", "xsrf") || t.In != abi.InHeader && r.IsHTML()
		isSpare := guardsForms && r.Worked() && len(r.Body) > len("null")
		return slices.Contains(r.MissingTokens, t.Name) && !isSpare
	})
	// A call that has worked as it stands cannot be refused for its arguments.
	isProven := e.LastWorked != "" && !c.picksRecord && e.Auth != "none"
	switch {
	case r.Status == 401 || r.Status == 419 || r.Status == 440:
		return fmt.Sprintf("answered %d", r.Status)
	case r.Status == 403 &&
		(isProven || isMissing || saysSignIn(prose.Clip(r.Body, 2000)) ||
			len(r.Body) < 2000 && prose.Mentions(r.Body, "csrf")):
		return "answered 403"
	case isSignInURL(r.RefusedRedirect), r.Redirected && isSignInURL(r.URL) && !isSignInURL(c.Request.URL):
		return "was redirected to a sign-in page"
	case r.IsHTML() && showsSignIn(c, r):
		return "answered with a sign-in page"
	case infer.IsGraphQLFailure(r.JSON):
		errors := r.JSON.Get("errors").String()
		if saysSignIn(errors) || (isProven || isMissing) &&
			prose.Mentions(errors, "forbidden", "not authorized", "unauthorized", "access denied") {
			return "answered with an authentication error"
		}
	case r.Status/100 == 2 && isErrorEnvelope(c, r.JSON):
		return "answered with an authentication error"
	case isMissing && !r.Failed && (c.IsRead || !r.Worked()):
		return "was sent without its token, which the browser no longer has"
	}
	return ""
}

func saysSignIn(text string) bool {
	return prose.Mentions(strings.ReplaceAll(text, "_", " "),
		"unauthenticated", "not authenticated", "authentication required", "authentication credentials",
		"not logged in", "not signed in",
		"login required", "must be logged in", "must be signed in", "please log in", "please login", "please sign in",
		"not currently authorized",
		"session expired", "session has expired", "invalid session", "token expired", "token has expired",
		"expired token", "invalid token",
		"jwt expired", "未登录", "登录过期", "登录已过期", "重新登录")
}

// isErrorEnvelope reports whether a small object complains of the session, in a field for complaints.
// A record with an id is no envelope, whatever its message says.
func isErrorEnvelope(c *Call, answer *tree.Value) bool {
	if !answer.Is(tree.Object) || len(answer.Keys) > 5 ||
		answer.Get("id") != nil && answer.Get("jsonrpc") == nil && !infer.IsRPCFailure(answer) {
		return false
	}
	for key, member := range answer.Members {
		if !prose.OneOf(prose.Fold(key), "error message msg errmsg detail code errorcode status") ||
			member.Is(tree.Array) {
			continue
		}
		text := member.String()
		if saysSignIn(text) || !c.picksRecord && (text == "401" || strings.EqualFold(text, `"unauthorized"`)) {
			return true
		}
	}
	return false
}

func isSignInURL(address string) bool {
	u, err := weburl.Parse(address)
	if err != nil {
		return false
	}
	for word := range strings.FieldsFuncSeq(u.Path, func(r rune) bool { return r == '/' || r == '.' }) {
		if prose.OneOf(prose.Fold(word), "login signin logon wplogin sso saml saml2 authorize openidconnect") {
			return true
		}
	}
	label, _, _ := strings.Cut(u.Host, ".")
	return prose.OneOf(label, "login signin sso auth idp")
}

// showsSignIn reports whether a sign-in page came in place of what was asked for.
func showsSignIn(c *Call, r *Reply) bool {
	// Most pages end here, without the cost of parsing them.
	if !strings.Contains(r.Body, "assword") && !strings.Contains(r.Body, "PASSWORD") || isSignInURL(c.Request.URL) {
		return false
	}
	parsed, err := r.Page()
	if err != nil {
		return false
	}
	// Where data was expected, any page with a password field is one.
	known := c.Endpoint.Response
	expectsData := known != nil && known.ContentType != "" && !strings.Contains(known.ContentType, "html")
	return parsed.AsksForSignIn() || expectsData && parsed.Root().Holds((*page.Node).IsPassword)
}
