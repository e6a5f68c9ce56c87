package infer

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"airlock/guest/internal/playbook"
	"airlock/guest/internal/prose"
	"airlock/guest/internal/shape"
	"airlock/shared/weburl"
)

const (
	assetExtensions = ".js .mjs .css .map .wasm .png .jpg .jpeg .gif .svg .webp .avif .ico .woff .woff2 .ttf " +
		".otf .eot .mp3 .mp4 .webm .ogg .webmanifest"
	// A script fetches these to draw with, and servers know no type for them.
	templateExtensions = ".ejs .tpl .tmpl .hbs .handlebars .mustache .vue .njk .liquid .twig .pug .jst"
	// A file with one of these may be an answer or an asset.
	documentExtensions = ".json .html .htm .txt .md .xml .yaml .yml .properties .po .ftl"
	assetFolders       = "assets static dist public vendor templates partials views i18n l10n translations node_modules"

	analyticsDomains = "google-analytics.com googletagmanager.com analytics.google.com doubleclick.net " +
		"googlesyndication.com segment.io segment.com mixpanel.com amplitude.com sentry.io hotjar.com hotjar.io " +
		"fullstory.com clarity.ms nr-data.net posthog.com plausible.io heapanalytics.com bugsnag.com " +
		"cloudflareinsights.com hm.baidu.com umeng.com mc.yandex.ru"
	busterNames = "cb nocache cachebust cachebuster bust buster preventcache rnd"
	// The last path segments of collectors, which apps also serve from their own origin.
	collectorNames = "collect beacon telemetry rum envelope pageview matomo.php piwik.php csp-report web-vitals"
)

// isNoise reports whether c is an asset, analytics or the browser's own plumbing.
func (l *learner) isNoise(c *Sighting) bool {
	if c.Method == "GET" && c.Outcome != "" && c.Type != "WebSocket" && l.isOwn(c.url.Origin()) {
		return false // a GET that acts, even one sent as a picture
	}
	isPlumbing := c.Method == "OPTIONS" || !prose.OneOf(c.Type, "XHR Fetch Document Other") ||
		c.mediaType() == "text/event-stream" || strings.Contains(c.url.Query, "transport=polling")
	return isPlumbing || l.isAnalytics(c) || (c.Method == "GET" || c.Method == "HEAD") && l.isAsset(c)
}

func (l *learner) isOwn(origin string) bool {
	return origin == l.site.Origin || slices.Contains(l.site.APIOrigins, origin)
}

func (l *learner) isAnalytics(c *Sighting) bool {
	own := l.isOwn(c.url.Origin())
	for domain := range strings.SplitSeq(analyticsDomains, " ") {
		if !own && strings.HasSuffix("."+c.url.Name(), "."+domain) {
			return true
		}
	}
	// A collector answers with nothing worth reading; a dashboard of analytics does.
	if c.Answer != nil && len(c.Response) > 40 || c.Type == "Document" {
		return false
	}
	segments := strings.Split(strings.ToLower(strings.Trim(c.url.Path, "/")), "/")
	last := segments[len(segments)-1]
	if prose.OneOf(last, collectorNames) {
		return c.Step == 0 || !own || len(segments) <= 2 // a click may well cause POST /invoices/7/collect
	}
	return c.Step == 0 && c.Method == "POST" &&
		(prose.OneOf(last, "track tracking") || slices.Contains(segments, "analytics"))
}

func extension(u *weburl.URL) string { return strings.ToLower(path.Ext(u.Path)) }

func (l *learner) isAsset(c *Sighting) bool {
	kind, subtype, _ := strings.Cut(c.mediaType(), "/")
	isScript := strings.Contains(subtype, "javascript") && c.Answer == nil
	if prose.OneOf(extension(c.url), assetExtensions) || prose.OneOf(kind, "image font audio video") ||
		prose.OneOf(subtype, "css wasm") || isScript {
		return true
	}
	if c.Type != "Document" && c.Answer == nil && prose.OneOf(extension(c.url), templateExtensions) {
		return true
	}
	if c.Type == "Document" || !prose.OneOf(extension(c.url), documentExtensions) {
		return false
	}
	// A file server tells a file's date and offers ranges; a handler such as /orders.json seldom does.
	if c.ResponseHeaders["accept-ranges"] != "" || c.Status == 404 {
		return true
	}
	isPlain := !slices.ContainsFunc(l.pairs(c.url.Query), func(p pair) bool {
		return !prose.OneOf(p.key, "v ver version")
	})
	inFolder := slices.ContainsFunc(strings.Split(c.url.Path, "/"), func(folder string) bool {
		return prose.OneOf(folder, assetFolders)
	})
	isTemplate := subtype == "html" &&
		!slices.ContainsFunc(strings.Split(strings.TrimSuffix(c.url.Path, path.Ext(c.url.Path)), "/"), shape.IsID)
	return isPlain && (c.ResponseHeaders["last-modified"] != "" || inFolder || isTemplate)
}

// isCacheBuster reports whether a query pair is there only to make the URL new.
func (l *learner) isCacheBuster(p pair) bool {
	if p.value == "" {
		_, err := strconv.ParseFloat(p.key, 64)
		return err == nil || shape.IsID(p.key) || l.isNow(p.key) ||
			p.bare && len(p.key) >= 6 && strings.ContainsAny(p.key, "0123456789")
	}
	name := prose.Fold(p.key)
	if name == "" || p.key == "_dc" || prose.OneOf(name, busterNames) {
		return true
	}
	if prose.OneOf(name, "t ts r v rand random time timestamp now") {
		isRandom := strings.HasPrefix(p.value, "0.") && len(p.value) > 8 ||
			name != "v" && len(p.value) >= 6 && shape.IsID(p.value)
		return isRandom || l.isNow(p.value)
	}
	const meaningful = "since from to start end after before until date time id min max"
	return l.isNow(p.value) && !prose.Mentions(name, strings.Fields(meaningful)...)
}

// replacedKeys returns the bare query keys that c's endpoint was learned with, and in whose place c has a random one.
// One sighting cannot tell ?hkskrgvo from a flag such as ?uploads; the next load can.
func (l *learner) replacedKeys(c *Sighting) (keys []playbook.QueryKey) {
	const shortest = 6
	route, sent := c.Endpoint.Route(), splitPairs(c.url.Query)
	for _, param := range cmp.Or(l.Known.Lookup(route), c.Endpoint).Params {
		key := param.Name
		if param.Type != playbook.TypeFlag || param.Notes != nil || len(key) < shortest || !c.Endpoint.IsGet() {
			continue
		}
		replaces := func(p pair) bool {
			isRandom := l.isCacheBuster(p) || shape.HasFewVowels(p.key) && shape.HasFewVowels(key)
			return p.bare && isRandom && max(len(p.key)-len(key), len(key)-len(p.key)) <= 1
		}
		if c.Query.Get(key) == nil && slices.ContainsFunc(sent, replaces) {
			keys = append(keys, playbook.QueryKey{Route: route, Name: key})
		}
	}
	return keys
}

// isNow reports whether text is about the present, in seconds or milliseconds, in base 10 or 36.
func (l *learner) isNow(text string) bool {
	const slack = 24 * 60 * 60
	now, err := time.Parse(time.RFC3339, l.Now)
	if err != nil {
		return false
	}
	for _, base := range []int{10, 36} {
		n, err := strconv.ParseInt(text, base, 64)
		for _, seconds := range []int64{n, n / 1000} {
			if err == nil && seconds > now.Unix()-slack && seconds < now.Unix()+slack {
				return true
			}
		}
	}
	return false
}
