package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/pkg/browser"

	"github.com/scmosaic/scmosaic"
)

type viewCommand struct {
	Result    string `arg:"" name:"out" help:"Folder of an integration."`
	Port      uint16 `help:"Port to listen on, at 127.0.0.1 (default: any free one)." placeholder:"N"`
	NoBrowser bool   `help:"Print the address, but open no browser."`
}

func (*viewCommand) Help() string {
	return `Search any gene, peak or antibody, click a cell for its signatures, lasso cells for their markers, and name the clusters.

Only this machine can connect, and only with the secret in the printed address. To explore a result on a server, give a --port, forward it with "ssh -L 8000:127.0.0.1:8000 server", and open the address on your own machine.

Example:

	scmosaic view result`
}

func (c *viewCommand) Run(ctx context.Context) error {
	private, err := os.MkdirTemp("", "scmosaic-view-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(private) }()
	return scmosaic.View(ctx, scmosaic.ViewOptions{Result: c.Result, Port: c.Port, Ready: func(url string) {
		fmt.Printf("Exploring %s at\n\n  %s\n\nPress Ctrl-C to stop.\n", c.Result, url)
		if !c.NoBrowser {
			go openBrowser(url, private)
		}
	}})
}

// openBrowser goes through a page in a private folder, since other users can read the arguments
// of a process and the address holds a secret. If it fails, the printed address still serves.
func openBrowser(url, private string) {
	page := filepath.Join(private, "open.html")
	if os.WriteFile(page, []byte(`<!doctype html><meta http-equiv="refresh" content="0;url=`+url+`">`), 0o600) == nil {
		browser.Stdout, browser.Stderr = io.Discard, io.Discard
		_ = browser.OpenFile(page)
	}
}
