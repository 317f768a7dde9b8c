// A diagram that is wider than its frame opens on the step where the request is.
const frame = document.getElementById("picture");
const step = frame.querySelector(".dg-step.is-failed, .dg-step.is-current") ?? frame.querySelector(".dg-step");
const middle = (element) => {
  const { left, right } = element.getBoundingClientRect();
  return (left + right) / 2;
};
frame.scrollLeft += middle(step) - middle(frame);
