import { useRouter } from 'vue-router';

interface NavigationPage {
  readonly name: string;
  readonly path: string;
  readonly title: string;
  readonly key: string;
}

export function useNavigationPages(): NavigationPage[] {
  const pages = useRouter().options.routes.flatMap(({ children = [] }) => children);
  return pages.flatMap(({ name, path, meta }) =>
    meta?.navKey && meta.title ? [{ name: String(name), path, title: meta.title, key: meta.navKey }] : [],
  );
}
