package report

import (
	"crypto/sha256"
	_ "embed" // for the bundle
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
)

// The front end, which "npm run build" in web/ makes.
var (
	//go:embed assets/bundle.js
	script string
	//go:embed assets/bundle.css
	style string
	//go:embed assets/licences.txt
	licences string
)

// WriteHTML writes the front end as one document. With a nil page it holds no data, and asks its server for them.
//
// Its content security policy admits our own script and style alone. regl compiles its
// drawing commands at run time, hence 'unsafe-eval'; no text from the data reaches them.
func WriteHTML(w io.Writer, page *Page) error {
	data, connect := []byte(nil), "'self'"
	if page != nil {
		var err error
		// Marshal escapes "<", so no name can end the element that holds the data.
		if data, err = json.Marshal(page); err != nil {
			return err
		}
		connect = "'none'"
	}
	_, err := fmt.Fprintf(w, `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src %s 'unsafe-eval'; style-src %s; img-src data: blob:; connect-src %s; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>scmosaic</title>
<style>%s</style>
<p id="loading">Loading. If this line stays, open the page in a current browser with JavaScript turned on.</p>
<script type="application/json" id="page">%s</script>
<script>%s</script>
<script type="text/plain" id="licences">This page holds code from these libraries.

%s</script>
</html>
`, hashSource(script), hashSource(style), connect, style, data, script, licences)
	return err
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
