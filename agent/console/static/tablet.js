// ES5 and XMLHttpRequest only: the browser of Pepper's tablet is old.
(function () {
  "use strict";

  var POLL_MS = 400;
  var PATIENCE_MS = 5000;
  var FRAME_WIDTH = 620;
  var FRAME_HEIGHT = 600;
  var NOTHING = { heard: "", said: "", picture: null, caption: "" };
  var query = "?token=" + encodeURIComponent(document.body.getAttribute("data-token"));
  var pictureOf = null;

  function write(id, text) {
    var element = document.getElementById(id);
    if (element.textContent !== text) {
      element.textContent = text;
    }
    return element;
  }

  function showPicture(reply) {
    var frame = document.getElementById("frame");
    var image;
    if (reply === pictureOf) {
      return;
    }
    pictureOf = reply;
    frame.textContent = "";
    document.body.className = "";
    if (reply) {
      image = document.createElement("img");
      image.alt = "What the robot saw";
      image.onload = function () {
        if (reply === pictureOf && !frame.firstChild) {
          // A crop is often small, and there is no object-fit to enlarge it.
          image.width = Math.min(FRAME_WIDTH, FRAME_HEIGHT * image.width / image.height);
          frame.appendChild(image);
          document.body.className = "pictured";
        }
      };
      image.src = "/tablet/picture" + query + "&of=" + encodeURIComponent(reply);
    }
  }

  function show(turn, status) {
    var length = turn.said.length;
    write("heard", turn.heard);
    write("said", turn.said).className = length > 420 ? "longest" : length > 170 ? "long" : "";
    write("caption", turn.caption);
    write("status", status);
    showPicture(turn.picture);
  }

  function poll() {
    var request = new XMLHttpRequest();
    var isOver = false;
    var timer;

    // Without an answer the page clears itself, or the last turn would stay for ever.
    function finish(turn) {
      if (!isOver) {
        isOver = true;
        clearTimeout(timer);
        setTimeout(poll, turn ? POLL_MS : 5 * POLL_MS);
        show(turn || NOTHING, turn ? "" : "Not connected");
      }
    }

    // Old Android browsers ignore the request's own timeout.
    timer = setTimeout(function () {
      finish(null);
      request.abort();
    }, PATIENCE_MS);
    request.onreadystatechange = function () {
      var turn = null;
      if (request.readyState === 4) {
        try {
          turn = request.status === 200 ? JSON.parse(request.responseText) : null;
        } catch (error) {
          turn = null;
        }
        finish(turn);
      }
    };
    request.open("GET", "/tablet/turn" + query, true);
    request.send();
  }

  poll();
})();
