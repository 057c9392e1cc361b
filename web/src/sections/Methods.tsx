import type { Page } from "../data/page";
import { Section } from "../ui/controls";

export function Methods({ page }: { page: Page }) {
  return (
    <Section id="methods" title="Methods">
      <div class="prose">
        <p>{page.methods}</p>
        <pre>{page.command}</pre>
        <ol>
          {page.references?.map((reference) => (
            <li>{reference}</li>
          ))}
        </ol>
      </div>
    </Section>
  );
}
