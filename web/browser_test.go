// Package web_test drives the committed bundle in a real Chromium.
package web_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/scmosaic/scmosaic/internal/testenv"
)

// patience is how long a test waits for the page before it fails.
const patience = 30 * time.Second

// tab is a page in a browser of its own. A failed step ends the test.
type tab struct {
	*testing.T
	ctx       context.Context
	downloads string
}

// open loads a page. The test fails if the page logs an error, or requests anything outside its own address.
func open(t *testing.T, url string, options ...chromedp.ExecAllocatorOption) *tab {
	t.Helper()
	options = append(options, chromedp.DefaultExecAllocatorOptions[:]...)
	options = append(options, chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.WindowSize(1400, 1000),
		chromedp.Flag("enable-unsafe-swiftshader", true), // WebGL without a graphics card
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	downloads := t.TempDir()
	ctx, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)

	b := &tab{t, ctx, downloads}
	own, _, _ := strings.Cut(url, "#")
	b.watch(own)
	_, err := chromedp.CallBrowser(ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: downloads,
	})
	b.check(err)
	b.do(chromedp.Navigate(url))
	return b
}

func (b *tab) watch(own string) {
	var (
		lock     sync.Mutex
		problems []string
	)
	b.check(chromedp.Listen(b.ctx, func(event any) {
		if problem := problemIn(event, own); problem != "" {
			lock.Lock()
			defer lock.Unlock()
			problems = append(problems, problem)
		}
	}))
	b.Cleanup(func() {
		lock.Lock()
		defer lock.Unlock()
		for _, problem := range problems {
			b.Error(problem)
		}
	})
}

func problemIn(event any, own string) string {
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		return fmt.Sprintf("exception: %s %+v", e.ExceptionDetails.Text, e.ExceptionDetails.Exception)
	case *runtime.EventConsoleAPICalled:
		text, _ := json.Marshal(e.Args)
		return fmt.Sprintf("console.%s: %s", e.Type, text)
	case *log.EventEntryAdded:
		if e.Entry.Level == "error" {
			return "error in the console: " + e.Entry.Text
		}
	case *network.EventRequestWillBeSent:
		if url := e.Request.URL; !strings.HasPrefix(url, own) && !strings.HasPrefix(url, "data:") && !strings.HasPrefix(url, "blob:") {
			return "outside request: " + url
		}
	}
	return ""
}

func (b *tab) check(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	b.check(chromedp.Do(ctx, steps...))
}

// script formats JavaScript, with each argument as a literal.
func script(format string, args ...any) string {
	for i, arg := range args {
		literal, _ := json.Marshal(arg)
		args[i] = literal
	}
	return fmt.Sprintf(format, args...)
}

func (b *tab) evaluate[T any](format string, args ...any) T {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script(format, args...)))
	b.check(err)
	return value
}

func (b *tab) until(what string, holds func() bool) {
	b.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.Fatalf("waited in vain for %s; the page says:\n%.1000q", what, b.evaluate[string]("document.body.innerText"))
		}
	}
}

// see waits for an element that matches the selector and holds the text.
func (b *tab) see(selector, text string) {
	b.Helper()
	b.until(fmt.Sprintf("%q in %s", text, selector), func() bool {
		return b.evaluate[bool]("[...document.querySelectorAll(%s)].some(e => e.textContent.includes(%s))", selector, text)
	})
}

// seeMap waits until the WebGL map has been drawn in the colours of a variable.
func (b *tab) seeMap(variable string) {
	b.Helper()
	b.until("the map of "+variable, func() bool {
		return b.evaluate[bool]("document.querySelector('.live[aria-busy=false]')?.ariaLabel === %s", "Map of cells coloured by "+variable)
	})
}

func (b *tab) click(selector string) {
	b.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

func (b *tab) choose(label, option string) {
	b.Helper()
	b.evaluate[bool](`{
		const select = [...document.querySelectorAll("select")].find(e => e.ariaLabel === %s);
		select.value = %s;
		select.dispatchEvent(new Event("change"));
	}`, label, option)
}

func (b *tab) keys(selector, keys string) {
	b.Helper()
	b.do(chromedp.Focus(chromedp.CSS(selector)), chromedp.KeyEvent(keys))
}

type point struct{ X, Y float64 }

// drag presses the mouse at the first point, moves it through the others, and lets go.
func (b *tab) drag(modifier chromedp.Modifier, path ...point) {
	b.Helper()
	held := func(p *input.DispatchMouseEventParams) { p.Buttons = 1 }
	event := func(kind input.DispatchMouseEventType, at point, options ...chromedp.MouseOption) {
		b.do(chromedp.MouseEvent(kind, at.X, at.Y, append(options, chromedp.ButtonModifiers(modifier))...))
	}
	event(chromedp.MouseMoved, path[0])
	event(chromedp.MousePressed, path[0], chromedp.ButtonLeft, chromedp.ClickCount(1), held)
	for _, at := range path[1:] {
		event(chromedp.MouseMoved, at, chromedp.ButtonLeft, held)
		time.Sleep(20 * time.Millisecond) // The lasso takes a point at most every 10 ms.
	}
	event(chromedp.MouseReleased, path[len(path)-1], chromedp.ButtonLeft, chromedp.ClickCount(1))
}

// painted returns where on screen the WebGL map has pixels of exactly a colour, such as "#0072b2".
func (b *tab) painted(color string) []point {
	b.Helper()
	return b.evaluate[[]point](`{
		const canvas = document.querySelector(".live canvas"), box = canvas.getBoundingClientRect();
		const pixels = new DataView(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer);
		const wanted = parseInt(%s.slice(1) + "ff", 16), found = [];
		for (let i = 0; i < canvas.width * canvas.height; i++)
			if (pixels.getUint32(4 * i) === wanted) found.push({X: box.x + i %% canvas.width, Y: box.y + Math.floor(i / canvas.width)});
		found
	}`, color)
}

// download clicks a button and returns the file that it saves.
func (b *tab) download(selector, extension string) []byte {
	b.Helper()
	time.Sleep(150 * time.Millisecond) // Chromium drops downloads past ten a second.
	b.click(selector)
	var files []string
	b.until("a download from "+selector, func() bool {
		files, _ = filepath.Glob(filepath.Join(b.downloads, "*."+extension))
		return len(files) == 1
	})
	data, err := os.ReadFile(files[0])
	b.check(err)
	b.check(os.Remove(files[0]))
	return data
}
