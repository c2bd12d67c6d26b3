// Prints the pasteboard in the form that script.rs reads, which also sets `withBitmap`.
// AppleScript's `the clipboard as` cannot coerce a browser's PNG; the pasteboard gives its bytes.
ObjC.import("AppKit");

function run() {
  const board = $.NSPasteboard.generalPasteboard;
  const types = ObjC.deepUnwrap(board.types) || [];
  const lines = [];
  const print = (name, data) => {
    if (!data.isNil()) lines.push(name + " " + data.base64EncodedStringWithOptions(0).js);
  };
  const offer = (name, type) => {
    if (types.includes(type)) print(name, board.dataForType(type));
  };

  // Finder gives URLs of the form /.file/id=..., which filePathURL turns into paths.
  const files = (ObjC.unwrap(board.pasteboardItems) || [])
    .map((item) => item.stringForType("public.file-url"))
    .filter((url) => !url.isNil())
    .map((url) => $.NSURL.URLWithString(url).filePathURL.absoluteString.js)
    .filter(Boolean);

  if (files.length > 0) {
    print("text/uri-list", $(files.join("\n")).dataUsingEncoding($.NSUTF8StringEncoding));
  } else {
    offer("image/png", "public.png");
    offer("image/jpeg", "public.jpeg");
    offer("image/webp", "org.webmproject.webp");
    offer("image/gif", "com.compuserve.gif");
    if (withBitmap || lines.length === 0) offer("image/tiff", "public.tiff");
    else if (types.includes("public.tiff")) lines.push("image/tiff");
    if (lines.length === 0) offer("image/heic", "public.heic");
    offer("text/plain", "public.utf8-plain-text");
  }
  return lines.join("\n");
}
