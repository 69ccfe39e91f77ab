import { createApp } from 'vue';
import { RouterView } from 'vue-router';
import './styles/tokens.css';
import './styles/base.css';
import { applyStoredTheme } from './frame/theme';
import { createDashboardRouter } from './router';

applyStoredTheme();
createApp(RouterView).use(createDashboardRouter()).mount('#app');
