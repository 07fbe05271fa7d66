// Carries the outbox to the server. It stands outside every fragment, since a new session knows none of them.

/** @param {{data: {outbox: string}, setTriggerValue: (name: string, value: object) => void}} component */
export default function mount({ data, setTriggerValue }) {
  import(new URL(`.${data.outbox}`, location.href).href).then(({ outbox }) => {
    outbox.transport = (/** @type {object} */ message) => setTriggerValue("message", message);
    outbox.flush();
  });
}
