# Every key of the release, none at its default.
maxUrlLength: 4096
maxResponseBytes: 2000000
maxBodyChars: 50000
timeoutMs: 15000
maxRedirects: 3
maxConcurrentRequests: 8
userAgent: reader/1.0
allowHosts: ["*.shop.test", shop.test]
denyHosts: [Tracker.Shop.Test.]
redirects: same-site
format: full
allowAddresses: [10.20.0.0/16, 192.168.1.5]
allowPrivate: deny
proxy: socks5h://127.0.0.1:1080
proxyDns: remote
fakeIp: deny
probeUrl: http://probe.test/204
caFile: authority.pem
chromePath: browser/chrome
downloadDir: saved
maxFileBytes: 3000000
maxDocumentBytes: 4000000
render: deny
proxyScript: proxy.pac
results: text
maxResultBytes: 20000
